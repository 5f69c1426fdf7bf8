package function

import (
	"encoding/base64"
	"strconv"
	"strings"
	"sync/atomic"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
	"copyinto/planner/value/variant"
)

var errFlattenMode = &diag.Kind{Text: "FLATTEN's MODE is 'OBJECT', 'ARRAY' or 'BOTH', not '{1}'"}

func flatten(set *types.Set) *Generator {
	var sequence atomic.Int64
	return &Generator{
		Params: []rows.Column{
			{Name: "INPUT", Type: types.Variant}, {Name: "PATH", Type: set.Text}, {Name: "OUTER", Type: set.Boolean},
			{Name: "RECURSIVE", Type: set.Boolean}, {Name: "MODE", Type: set.Text},
		},
		Columns: []rows.Column{
			{Name: "SEQ", Type: set.Int}, {Name: "KEY", Type: set.Text}, {Name: "PATH", Type: set.Text},
			{Name: "INDEX", Type: set.Int}, {Name: "VALUE", Type: types.Variant}, {Name: "THIS", Type: types.Variant},
		},
		Run: func(args []value.Value, emit func([]value.Value) error) error {
			f := flattener{emit: emit, recursive: args[3].IsTrue()}
			f.row[0] = value.OfInt(sequence.Add(1))
			return f.run(args[0].Text(), args[1].Text(), args[2].IsTrue(), args[4].Text())
		},
	}
}

type flattener struct {
	emit                       func([]value.Value) error
	row                        [6]value.Value
	objects, arrays, recursive bool
	emitted                    bool
}

func (f *flattener) run(input, pathText string, outer bool, mode string) error {
	switch strings.ToUpper(mode) {
	case "", "BOTH":
		f.objects, f.arrays = true, true
	case "OBJECT":
		f.objects = true
	case "ARRAY":
		f.arrays = true
	default:
		return errFlattenMode.New(mode)
	}
	path, err := variant.ParsePath(pathText)
	if err != nil {
		return err
	}
	this := path.FindStored(input)
	if err := f.expand(this, pathText); err != nil || f.emitted || !outer {
		return err
	}
	f.row[5] = jsonOrNull(this)
	if this != "" {
		f.row[2] = value.OfText(pathText)
	}
	return f.emit(f.row[:])
}

func (f *flattener) expand(this, path string) error {
	if f.objects {
		for key, member := range variant.Members(this) {
			memberPath := variant.Step{Key: key}.Extend(path)
			if err := f.item(this, memberPath, value.OfText(key), value.Null, member); err != nil {
				return err
			}
		}
	}
	if f.arrays {
		for i, element := range variant.Slots(this) {
			if element == "" {
				continue
			}
			elementPath := variant.Step{Index: i, IsIndex: true}.Extend(path)
			if err := f.item(this, elementPath, value.Null, value.OfInt(int64(i)), element); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *flattener) item(this, path string, key, index value.Value, json string) error {
	f.row[1], f.row[2], f.row[3] = key, value.OfText(path), index
	f.row[4], f.row[5] = value.OfText(json), value.OfText(this)
	f.emitted = true
	if err := f.emit(f.row[:]); err != nil || !f.recursive {
		return err
	}
	return f.expand(json, path)
}

// jsonOrNull gives NULL for an absent value.
func jsonOrNull(json string) value.Value {
	if json == "" {
		return value.Null
	}
	return value.OfText(json)
}

// JSONColumn is an entry of OPENJSON's WITH clause.
type JSONColumn struct {
	rows.Column
	// Path is "" for the member with the column's name.
	Path   string
	AsJSON bool
}

var errAsJSONType = tsqlJSONError(13618, "AS JSON option can be specified only for column of nvarchar(max) type in WITH clause.")

// OpenJSON is T-SQL's OPENJSON, with the columns of its WITH clause, if it has one.
func OpenJSON(settings value.Settings, with []JSONColumn) (*Generator, error) {
	text := types.NVarchar(settings.Dialect, 0)
	g := &Generator{Params: []rows.Column{{Name: "JSON", Type: text}, {Name: "PATH", Type: text}}}
	expand := openKeys
	if len(with) == 0 {
		key := types.NVarchar(settings.Dialect, longestJSONValue)
		key.Collation = value.Collation{}
		g.Columns = []rows.Column{
			{Name: "key", Type: key},
			{Name: "value", Type: text},
			{Name: "type", Type: types.TinyInt},
		}
	} else {
		shape := make(jsonShape, len(with))
		for i, c := range with {
			if err := shape[i].compile(c, text, settings); err != nil {
				return nil, err
			}
			g.Columns = append(g.Columns, c.Column)
		}
		expand = shape.open
	}
	g.Run = func(args []value.Value, emit func([]value.Value) error) error {
		if args[0].IsNull() {
			return nil
		}
		path := jsonPath{}
		if !args[1].IsNull() {
			var err error
			if path, err = parseJSONPath(args[1].Text()); err != nil {
				return err
			}
		}
		container, err := path.search(args[0].Text(), jsonPath.container)
		if err != nil || container.IsNull() {
			return err
		}
		return expand(container.Text(), emit)
	}
	return g, nil
}

// openJSONTypes are the numbers of OPENJSON's type column.
var openJSONTypes = [...]int64{
	variant.Null:    0,
	variant.String:  1,
	variant.Number:  2,
	variant.Boolean: 3,
	variant.Array:   4,
	variant.Object:  5,
}

func openKeys(container string, emit func([]value.Value) error) error {
	row := make([]value.Value, 3)
	item := func(key, json string) error {
		row[0], row[1], row[2] = value.OfText(key), jsonText(json), value.OfInt(openJSONTypes[variant.KindOf(json)])
		return emit(row)
	}
	for key, json := range variant.Members(container) {
		if err := item(key, json); err != nil {
			return err
		}
	}
	for i, json := range variant.Elements(container) {
		if err := item(strconv.Itoa(i), json); err != nil {
			return err
		}
	}
	return nil
}

type jsonShape []jsonField

type jsonField struct {
	path           jsonPath
	asJSON, binary bool
	cast           *convert.Caster
}

func (f *jsonField) compile(c JSONColumn, text value.Type, settings value.Settings) (err error) {
	f.path, f.asJSON, f.binary = jsonPath{steps: variant.Path{{Key: c.Name}}}, c.AsJSON, c.Type.Kind == value.Binary
	if c.AsJSON && (c.Type.Kind != value.Text || c.Type.Length != 0) {
		return errAsJSONType.New()
	}
	if c.Path != "" {
		if f.path, err = parseJSONPath(c.Path); err != nil {
			return err
		}
	}
	if f.binary {
		text = types.Of(settings.Dialect).Binary
	}
	f.cast, err = convert.Cast(text, c.Type, convert.Explicit, settings)
	return err
}

// open gives a row for each element of an array, or one for an object.
func (shape jsonShape) open(container string, emit func([]value.Value) error) error {
	row := make([]value.Value, len(shape))
	item := func(json string) (err error) {
		for i := range shape {
			if row[i], err = shape[i].read(json); err != nil {
				return err
			}
		}
		return emit(row)
	}
	if variant.KindOf(container) == variant.Object {
		return item(container)
	}
	for _, json := range variant.Elements(container) {
		if err := item(json); err != nil {
			return err
		}
	}
	return nil
}

var errNotBase64 = tsqlJSONError(13612, "Cannot convert a string value found in the JSON text to binary value because it is not Base64 encoded.")

func (f *jsonField) read(json string) (value.Value, error) {
	take := f.path.scalar
	if f.asJSON {
		take = f.path.container
	}
	v, err := take(f.path.steps.Find(json))
	if err != nil || v.IsNull() {
		return v, err
	}
	if f.binary {
		decoded, err := base64.StdEncoding.DecodeString(v.Text())
		if err != nil {
			return value.Null, errNotBase64.New()
		}
		v = value.OfBlob(decoded)
	}
	return f.cast.Apply(v)
}
