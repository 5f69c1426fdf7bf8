package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"copyinto/executor/doctor/reading"
)

// placement says how the fields differ from those that the statement expects.
func (n namer) placement() (causes []Cause) {
	var absent, moved []string
	for wanted, s := range n.Spellings {
		switch name := n.Want.Columns[wanted].Name; {
		case s.Field < 0:
			absent = append(absent, name)
		case n.Moves(wanted) && !n.IsDelimited():
			text := fmt.Sprintf("the file has %s at %s, where the statement does not look for it",
				name, s.Path.JSONPath())
			rows := n.census.Columns[wanted].Filled.Count
			causes = append(causes, Cause{Code: "path", Column: name, Text: text, Rows: rows})
		case n.Moves(wanted):
			moved = append(moved, name)
		}
	}
	add := func(applies bool, text string) {
		if applies && n.IsDelimited() {
			causes = append(causes, finding("columns", n.everyRow(), "", "%s", text))
		}
	}
	isUnread := n.Unread != nil && !n.Want.Placed
	add(isUnread, "the file adds "+ListOf(n.Unread)+", which no column takes")
	add(absent != nil, "the file has no field for "+ListOf(absent))
	add(n.EndsInSeparator, "each line ends with a separator, which makes one more field")
	add(moved != nil && !isUnread && absent == nil,
		"the file has "+ListOf(moved)+" in other places than the statement reads")
	if n.Cuts != nil {
		causes = append(causes, n.fixedWidth())
	}
	if n.Wrapped {
		causes = append(causes, n.wholeLines())
	}
	return causes
}

// column lists how a column's fields differ from the values that its type takes.
func (n namer) column(wanted int, withNulls bool) (causes []Cause) {
	s, census, name := &n.Spellings[wanted], &n.census.Columns[wanted], n.Want.Columns[wanted].Name
	for _, step := range s.Clean {
		cause := finding("text", &census.Cleaned, "", "%s %s", name, step.Finding())
		if cause.Column = name; !slices.ContainsFunc(causes, func(c Cause) bool { return c.Text == cause.Text }) {
			causes = append(causes, cause)
		}
	}
	if census.Coded > 0 && n.census.Coded.Count > 0 {
		causes = append(causes, n.escapes())
	}
	if withNulls && (census.NullWords.Count > 0 || census.QuotedEmpty > 0 && s.TellsEmptyFromNull()) {
		causes = append(causes, n.nulls())
	}
	if s.Empty == reading.EmptyIsText {
		causes = append(causes, n.empties())
	}
	if s.Respells() {
		causes = append(causes, n.respelling(wanted))
	}
	return causes
}

func (n namer) respelling(wanted int) Cause {
	s, filled, name := &n.Spellings[wanted], &n.census.Columns[wanted].Filled, n.Want.Columns[wanted].Name
	var cause Cause
	switch {
	case s.Dates != nil && s.Dates.Unit != 0:
		cause = finding("date_format", filled, "", "%s is written as %s", name, s.Dates)
	case s.Dates != nil:
		var models []string
		for _, m := range s.Dates.Models {
			models = append(models, m.String())
		}
		affected := filled
		if misread := &n.census.Columns[wanted].Misread; misread.Count > 0 {
			affected = misread
		}
		cause = finding("date_format", affected, "", "%s is written as %s", name, strings.Join(models, ", or as "))
	case s.Number != nil:
		cause = finding("number_format", filled, "",
			"%s has numbers with %s; %s", name, styleText(s.Number), takes(s.Type, n.Want))
	case s.Truths != nil:
		var words []string
		for _, t := range s.Truths {
			words = append(words, reading.Quote(t.Word))
		}
		cause = finding("boolean_format", filled, "",
			"%s is written as %s; %s", name, ListOf(words), takes(s.Type, n.Want))
	case s.Binary == "0x":
		cause = finding("binary_format", filled, "", "%s has a prefix before its hexadecimal digits", name)
	default:
		cause = finding("binary_format", filled, "", "%s is written in Base64", name)
	}
	cause.Column = name
	return cause
}

func styleText(s *reading.NumberStyle) string {
	var features []string
	add := func(applies bool, text string) {
		if applies {
			features = append(features, text)
		}
	}
	add(s.Point == ",", "a decimal comma")
	add(s.Group != "", reading.Quote(s.Group)+" between thousands")
	add(s.Affixes != nil, "the sign "+reading.Quote(strings.Join(s.Affixes, " ")))
	isBracketed := s.Minus.Before != "" && s.Minus.After != ""
	add(isBracketed, "brackets for a minus")
	add(s.Minus.IsSet() && !isBracketed, reading.Quote(s.Minus.Before+s.Minus.After)+" for a minus")
	add(s.Whole, "a point and zeros after whole ones")
	add(s.Exponent, "an exponent")
	return cmp.Or(strings.Join(features, " and "), "a plus sign or spaces")
}

// across adds up something that each column counts.
func (n namer) across(seen func(*reading.ColumnCensus) *reading.Seen) *reading.Seen {
	var most reading.Seen
	files := map[string]bool{}
	for i := range n.census.Columns {
		own := seen(&n.census.Columns[i])
		if own.Count > most.Count {
			most = *own
		}
		for _, file := range own.Files {
			files[file] = true
		}
	}
	most.Files = slices.Sorted(maps.Keys(files))
	return &most
}

func (n namer) padding() Cause {
	seen := n.across(func(c *reading.ColumnCensus) *reading.Seen { return &c.Cleaned })
	if seen.Count == 0 {
		seen = &n.census.Spaced
	}
	return finding("padding", seen, "", "the fields are padded with spaces")
}

func (n namer) nulls() Cause {
	var words []string
	for _, word := range n.Nulls {
		if !slices.Contains(n.own.NullIf, word) {
			words = append(words, reading.Quote(word))
		}
	}
	if words == nil {
		return finding("null", n.across(func(c *reading.ColumnCensus) *reading.Seen { return &c.Empty }), `""`,
			"the file writes NULL as an empty text, in quotes or padded")
	}
	return finding("null", n.across(func(c *reading.ColumnCensus) *reading.Seen { return &c.NullWords }), "",
		"the file writes NULL as %s", ListOf(words))
}

func (n namer) empties() Cause {
	word := `\N`
	if n.Nulls != nil {
		word = n.Nulls[0]
	}
	return finding("empty_text", n.across(func(c *reading.ColumnCensus) *reading.Seen { return &c.Empty }), "",
		"the file writes NULL as %s, so an empty field is an empty text, but both load as NULL", reading.Quote(word))
}
