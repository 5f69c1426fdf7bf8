package sniff

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"copyinto/planner/value/convert"
)

var (
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?\d[\d.,'’\pZ]*$`) })
	// serialPattern takes the days from 1982 to 2064.
	serialPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[345]\d{4}([.,]\d+)?$`) })
	datedName     = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)date($|[^ds]|s\b)|datum|fecha|timestamp|(^|[ _-])(day|dt|dob|at|on|due|when|time)$|^(created|updated|modified|ordered|shipped|received|born)$`)
	})
)

// IsNumber reports whether text is a number in any common style, with its separators, currency sign or brackets.
func IsNumber(text string) bool {
	return numberPattern().MatchString(convert.SpreadsheetOf(text).PlainNumber(text))
}

// Habits gives those of a spreadsheet that a column's numbers show, with the first currency sign among them.
func Habits(texts []string) (all convert.Spreadsheet) {
	for _, text := range texts {
		if own := convert.SpreadsheetOf(text); own != (convert.Spreadsheet{}) && IsNumber(text) {
			all.Currency, all.Accounting = cmp.Or(all.Currency, own.Currency), all.Accounting || own.Accounting
		}
	}
	return all
}

// CouldBeSerialDates reports whether all of some texts could be recent days as a spreadsheet counts them.
func CouldBeSerialDates(texts ...string) bool {
	isOther := func(text string) bool { return len(text) < len("30000") || !serialPattern().MatchString(text) }
	return len(texts) > 0 && !slices.ContainsFunc(texts, isOther)
}

// NamesDate reports whether a column's name suggests dates.
func NamesDate(name string) bool { return datedName().MatchString(name) }
