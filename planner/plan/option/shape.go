package option

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Shape is the set of values that an option takes.
type Shape struct {
	// Description completes "NAME takes ...".
	Description string
	// Words are the keywords among the values, for suggestions and completion.
	Words []string
	// Read reports whether v has the shape, and returns it in normal form.
	Read func(v Value) (Value, bool)
}

// The shapes that need no parameter.
var (
	Nothing  = forms("no value", Absent)
	Text     = forms("a quoted string", String)
	Name     = forms("a name", Word, String)
	Group    = forms("a list in parentheses", List)
	Anything = forms("any value", Absent, Word, String, Number, List, Expression)
	Boolean  = Keyword("TRUE", "FALSE")
	// Texts is one string, or any number of them in parentheses.
	Texts = Shape{Description: "quoted strings in parentheses", Read: func(v Value) (Value, bool) {
		other := func(item Setting) bool { return item.Name != "" && item.Value.Form != Word || !item.Value.InQuotes() }
		return v, v.InQuotes() || v.Form == List && !slices.ContainsFunc(v.Items, other)
	}}
)

func forms(description string, accepted ...Form) Shape {
	return Shape{Description: description, Read: func(v Value) (Value, bool) {
		return v, slices.Contains(accepted, v.Form)
	}}
}

// Keyword is one of words, unquoted, in any letter case.
func Keyword(words ...string) Shape { return oneOf(words, "", Word) }

// Quoted is one of words, in quotes, in any letter case.
func Quoted(words ...string) Shape { return oneOf(words, "'", String) }

// Choice is one of words, quoted or not, in any letter case.
func Choice(words ...string) Shape { return oneOf(words, "", Word, String) }

func oneOf(words []string, quote string, accepted ...Form) Shape {
	description := quote + strings.Join(words, quote+", "+quote) + quote
	if i := strings.LastIndex(description, ", "); i >= 0 {
		description = description[:i] + " or " + description[i+2:]
	}
	return Shape{Description: description, Words: words, Read: func(v Value) (Value, bool) {
		v.Text = strings.ToUpper(v.Text)
		matches := func(word string) bool { return strings.EqualFold(word, v.Text) }
		return v, slices.Contains(accepted, v.Form) && slices.ContainsFunc(words, matches)
	}}
}

// IntAtLeast is an unquoted integer of least or more.
func IntAtLeast(least int64) Shape {
	shape := IntBetween(least, math.MaxInt64)
	shape.Description = fmt.Sprintf("an integer, %d or more", least)
	return shape
}

// IntBetween is an unquoted integer from least to most.
func IntBetween(least, most int64) Shape {
	return Shape{Description: fmt.Sprintf("an integer from %d to %d", least, most), Read: func(v Value) (Value, bool) {
		n, err := strconv.ParseInt(v.Text, 10, 64)
		return v, v.Form == Number && err == nil && least <= n && n <= most
	}}
}

// Either is the first of two shapes that fits.
func Either(first, second Shape) Shape {
	return Shape{
		Description: first.Description + ", or " + second.Description,
		Words:       slices.Concat(first.Words, second.Words),
		Read: func(v Value) (Value, bool) {
			if read, ok := first.Read(v); ok {
				return read, true
			}
			return second.Read(v)
		},
	}
}
