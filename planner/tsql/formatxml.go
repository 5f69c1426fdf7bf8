package tsql

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// xmlParents gives the element that each must be inside.
var xmlParents = map[string]string{
	"BCPFORMAT": "",
	"RECORD":    "BCPFORMAT",
	"ROW":       "BCPFORMAT",
	"FIELD":     "RECORD",
	"COLUMN":    "ROW",
}

type xmlFormat struct {
	formatFile
	dialect dialect.Dialect
	path    string
	decoder *xml.Decoder
	// fieldNumbers finds a field by its ID.
	fieldNumbers map[string]int
}

func parseXMLFormat(d dialect.Dialect, path, text string) (*formatFile, error) {
	f := &xmlFormat{
		dialect:      d,
		path:         path,
		decoder:      xml.NewDecoder(strings.NewReader(text)),
		fieldNumbers: map[string]int{},
	}
	// The text is already decoded, whatever encoding it declares.
	f.decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	open := []string{""}
	for {
		token, err := f.decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, f.fail(errFormatXML, err.Error())
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := f.element(token, open[len(open)-1]); err != nil {
				return nil, err
			}
			open = append(open, token.Name.Local)
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
	if len(f.columns) == 0 {
		return nil, errFormatCount.New(path)
	}
	return &f.formatFile, nil
}

func (f *xmlFormat) fail(kind *diag.Kind, what string) error {
	line, _ := f.decoder.InputPos()
	return kind.New(f.path, strconv.Itoa(line), what)
}

func (f *xmlFormat) element(e xml.StartElement, parent string) error {
	name := e.Name.Local
	if wanted, known := xmlParents[name]; !known || wanted != parent {
		return f.fail(errFormatElement, name)
	}
	if max(len(f.fields), len(f.columns)) > mostHostFields {
		return errFormatCount.New(f.path)
	}
	attributes := map[string]string{}
	for _, a := range e.Attr {
		attributes[a.Name.Local] = a.Value
	}
	switch name {
	case "FIELD":
		return f.addField(attributes)
	case "COLUMN":
		return f.addColumn(attributes)
	}
	return nil
}

func (f *xmlFormat) require(attributes map[string]string, names ...string) error {
	for _, name := range names {
		if attributes[name] == "" {
			return f.fail(errFormatAttribute, name)
		}
	}
	return nil
}

func (f *xmlFormat) addField(attributes map[string]string) error {
	if err := f.require(attributes, "ID", "type"); err != nil {
		return err
	}
	fieldType := attributes["type"]
	field := hostField{wide: strings.HasPrefix(fieldType, "NChar"), collation: attributes["COLLATION"]}
	required, length := "LENGTH", "LENGTH"
	switch fieldType {
	case "CharTerm", "NCharTerm":
		required, length = "TERMINATOR", "MAX_LENGTH"
		field.terminator = unescape(attributes[required])
	case "CharFixed", "NCharFixed":
	case "CharPrefix", "NCharPrefix", "NativeFixed", "NativePrefix":
		return nativeFormat()
	default:
		return f.fail(errFormatXML, fmt.Sprintf("%q is not a type of FIELD", fieldType))
	}
	if err := f.require(attributes, required); err != nil {
		return err
	}
	if text, given := attributes[length]; given {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return f.fail(errFormatXML, fmt.Sprintf("%s %q is not a length", length, text))
		}
		field.length = int(n)
	}
	if f.fieldNumbers[attributes["ID"]] != 0 {
		return f.fail(errFormatXML, fmt.Sprintf("two fields have the ID %q", attributes["ID"]))
	}
	f.fields = append(f.fields, field)
	f.fieldNumbers[attributes["ID"]] = len(f.fields)
	return nil
}

func (f *xmlFormat) addColumn(attributes map[string]string) error {
	if err := f.require(attributes, "SOURCE", "NAME"); err != nil {
		return err
	}
	column := hostColumn{
		field:   f.fieldNumbers[attributes["SOURCE"]],
		ordinal: len(f.columns) + 1,
		name:    attributes["NAME"],
	}
	if column.field == 0 {
		return f.fail(errFormatXML, fmt.Sprintf("no FIELD has the ID %q", attributes["SOURCE"]))
	}
	column.typ = f.fields[column.field-1].textType(f.dialect)
	if attributes["type"] != "" {
		var err error
		if column.typ, column.typed, err = f.columnType(attributes, column.typ); err != nil {
			return err
		}
	}
	f.columns = append(f.columns, column)
	return nil
}

// columnType also reports whether the type is whole, so that a table's column may convert from it.
func (f *xmlFormat) columnType(attributes map[string]string, fieldType value.Type) (value.Type, bool, error) {
	name, known := hostTypes[attributes["type"]]
	if !known {
		return fieldType, false, f.fail(errFormatXML, fmt.Sprintf("%q is not a type of COLUMN", attributes["type"]))
	} else if name == "" {
		return fieldType, false, diag.NotSupported.New("a COLUMN of type " + attributes["type"])
	}
	spec, whole := types.Spec{Name: name}, true
	switch name {
	case "decimal", "numeric":
		whole = attributes["PRECISION"] != ""
		if whole {
			spec.Args = given(attributes, "PRECISION", "SCALE")
		}
	case "time", "datetime2", "datetimeoffset":
		spec.Args = given(attributes, "SCALE")
	case "char", "varchar", "nchar", "nvarchar", "binary", "varbinary":
		spec.Args = given(attributes, "LENGTH")
		if spec.Args == nil {
			return unsized(f.dialect, name, fieldType.Length), false, nil
		}
	}
	t, err := types.Resolve(f.dialect, spec)
	return t, whole, err
}

func given(attributes map[string]string, names ...string) []string {
	var values []string
	for _, name := range names {
		if attributes[name] != "" {
			values = append(values, attributes[name])
		}
	}
	return values
}

// unsized is a COLUMN of text or bytes with no LENGTH, which takes its field's.
func unsized(d dialect.Dialect, name string, length int) value.Type {
	switch {
	case strings.HasSuffix(name, "binary"):
		return types.Of(d).Binary
	case strings.HasPrefix(name, "n"):
		return types.Varying(types.NVarchar(d, 0), length)
	}
	return types.Varchar(d, length)
}
