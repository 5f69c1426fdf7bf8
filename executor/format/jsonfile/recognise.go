package jsonfile

import (
	"bytes"
	"encoding/json"

	"copyinto/planner/plan"
)

// Recognises looks for an object's first key and colon, perhaps within an array, which
// cannot be a header or a row of CSV.
func Recognises(start []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(start))
	token, _ := decoder.Token()
	if token == json.Delim('[') {
		token, _ = decoder.Token()
	}
	_, keyErr := decoder.Token()
	_, valueErr := decoder.Token()
	return token == json.Delim('{') && keyErr == nil && valueErr == nil
}

// Natural takes the elements of an outer array for records, and lines if the first is a whole document.
func Natural(f *plan.Format, start []byte) {
	line, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	isArray := bytes.HasPrefix(line, []byte("["))
	f.JSON = plan.JSONFormat{StripOuterArray: isArray, Lines: !isArray && json.Valid(line)}
}
