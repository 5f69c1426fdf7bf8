package option

import (
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
)

// Form is how a value was written.
type Form string

const (
	Absent Form = ""       // the name stood alone
	Word   Form = "word"   // a keyword or a name, dotted or not
	String Form = "string" // a string literal
	Number Form = "number"
	List   Form = "list" // items in parentheses
	// Expression is a variable, or what follows PARTITION BY.
	Expression Form = "expression"
)

// Setting is an option as a statement gave it.
type Setting struct {
	// Name is upper case, and "" for a bare item of a list.
	Name  string
	Value Value
	Span  diag.Span
}

// Value is an option's value.
type Value struct {
	Form Form
	// Text is a string's content, or a word or number as written. A shape of keywords upper-cases it.
	Text string
	// Written is the value as it stood in the statement, with secrets masked.
	Written string
	Items   []Setting
	Expr    grammar.Expr
	Span    diag.Span
}

// InQuotes reports whether v is a string, or a name in double quotes, which Snowflake takes for one.
func (v Value) InQuotes() bool { return v.Form == String || strings.HasPrefix(v.Written, `"`) }

// Int returns a value that a shape of integers has accepted.
func (v Value) Int() int64 {
	n, _ := strconv.ParseInt(v.Text, 10, 64)
	return n
}

// Bool reports whether a value that a shape of keywords has accepted is TRUE or ON.
func (v Value) Bool() bool { return v.Text == "TRUE" || v.Text == "ON" }

// Texts returns the items of a list; any other value is a list of itself.
func (v Value) Texts() []string {
	if v.Form != List {
		return []string{v.Text}
	}
	texts := make([]string, len(v.Items))
	for i, item := range v.Items {
		texts[i] = item.Value.Text
	}
	return texts
}

// Named returns the items of a list by their names.
func (v Value) Named() map[string]string {
	texts := make(map[string]string, len(v.Items))
	for _, item := range v.Items {
		texts[item.Name] = item.Value.Text
	}
	return texts
}

// Literal reads a word, a number or a 'string' as a table writes its defaults. Backslashes are kept.
func Literal(written string) Value {
	v := Value{Form: Word, Text: written, Written: written}
	if inner, quoted := strings.CutPrefix(written, "'"); quoted {
		v.Form, v.Text = String, strings.ReplaceAll(strings.TrimSuffix(inner, "'"), "''", "'")
	} else if _, err := strconv.ParseInt(written, 10, 64); err == nil {
		v.Form = Number
	}
	return v
}

// Find returns the last setting of that name.
func Find(settings []Setting, name string) (Setting, bool) {
	for i := len(settings) - 1; i >= 0; i-- {
		if settings[i].Name == name {
			return settings[i], true
		}
	}
	return Setting{}, false
}

// Merge returns base with each of its settings that over names replaced.
func Merge(base, over []Setting) []Setting {
	merged := make([]Setting, 0, len(base)+len(over))
	for _, s := range base {
		if _, replaced := Find(over, s.Name); !replaced {
			merged = append(merged, s)
		}
	}
	return append(merged, over...)
}
