package convert

import (
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/variant"
)

var errXML = diag.ServerKind(9400, 1, diag.ReachBatch, "XML parsing: line {1}, character {2}, {3}")

// documentChecks refuse text that one of T-SQL's types of documents does not hold.
var documentChecks = map[string]func(text string) error{"json": checkJSON, "xml": checkXML}

func documentParser(check func(text string) error) parseFunc {
	return func(text string, _ *[]byte) (value.Value, Outcome) {
		if check(text) != nil {
			return value.Null, malformed
		}
		return value.OfText(text), Outcome{}
	}
}

func checkJSON(text string) error {
	parser := variant.Parser{Options: variant.Options{Strict: true}}
	stored, problem := parser.Document(text)
	if problem == nil && variant.KindOf(stored) < variant.Array {
		problem = &variant.Problem{Detail: "not an object or an array"}
	}
	if problem != nil {
		return problem.Err(text, problem.In(text))
	}
	return nil
}

// checkXML takes fragments as well as documents, as the type does.
func checkXML(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var err error
	for err == nil {
		_, err = decoder.Token()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	line, character := decoder.InputPos()
	_, cause, _ := strings.Cut(err.Error(), ": ")
	return errXML.New(strconv.Itoa(line), strconv.Itoa(character), cause)
}
