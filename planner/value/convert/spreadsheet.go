package convert

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"copyinto/planner/value"
)

// Spreadsheet lists the habits of spreadsheets that a column may have. No vendor reads them.
type Spreadsheet struct {
	// Currency is a sign that may stand before or after a number.
	Currency string `json:",omitempty"`
	// Accounting reads (1.50), 1.50- and −1.50 as negative.
	Accounting bool `json:",omitempty"`
	// SerialDates reads a number as days since 1899-12-30, to the second.
	SerialDates bool `json:",omitempty"`
}

// NegativeMarks are those that Accounting reads.
const NegativeMarks = "()-−"

// SpreadsheetOf gives the habits that a number shows.
func SpreadsheetOf(text string) (s Spreadsheet) {
	for _, r := range text {
		if unicode.Is(unicode.Sc, r) {
			s.Currency = string(r)
		}
	}
	text = s.withoutCurrency(text)
	s.Accounting = strings.HasPrefix(text, "(") || strings.HasPrefix(text, "−") || strings.HasSuffix(text, "-")
	return s
}

func (s Spreadsheet) withoutCurrency(text string) string {
	text = strings.TrimSpace(text)
	rest, found := strings.CutPrefix(text, s.Currency)
	if !found {
		rest = strings.TrimSuffix(text, s.Currency)
	}
	return strings.TrimSpace(rest)
}

// PlainNumber respells a number without the habits. Any other text stays no number.
func (s Spreadsheet) PlainNumber(text string) string {
	if s.Currency == "" && !s.Accounting {
		return text
	}
	if s.Currency != "" && strings.Count(text, s.Currency) > 1 {
		return text
	}
	text = s.withoutCurrency(text)
	if magnitude, negative := s.magnitude(text); negative {
		return "-" + s.withoutCurrency(magnitude)
	}
	return text
}

func (s Spreadsheet) magnitude(text string) (_ string, negative bool) {
	if rest, ok := strings.CutPrefix(text, "-"); ok || !s.Accounting {
		return rest, ok
	}
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return text[1 : len(text)-1], true
	}
	if rest, ok := strings.CutPrefix(text, "−"); ok {
		return rest, true
	}
	return strings.CutSuffix(text, "-")
}

// The days that a serial date may count. Spreadsheets disagree on those before March 1900.
const (
	firstSerial = 61
	endOfSerial = 2958466
	unixSerial  = 25569
)

// plainMoment respells a serial date in ISO form, and leaves any other text as it is.
func plainMoment(text string) string {
	number := strings.Replace(trimBlanks(text), ",", ".", 1)
	days, err := strconv.ParseFloat(number, 64)
	if err != nil || strings.Trim(number, ".0123456789") != "" || days < firstSerial || days >= endOfSerial {
		return text
	}
	moment := time.Unix(int64(math.Round((days-unixSerial)*secondsPerDay)), 0).UTC()
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")
}

// wrap lets a parser take the habits that concern its type.
func (s Spreadsheet) wrap(p *Parser) {
	var plain func(string) string
	switch kind := p.to.Kind; {
	case kind.IsNumber() && (s.Currency != "" || s.Accounting):
		plain = s.PlainNumber
	case kind.IsTemporal() && kind != value.Time && s.SerialDates:
		plain = plainMoment
	default:
		return
	}
	parse := p.Parse
	p.Parse = func(text string, scratch *[]byte) (value.Value, Outcome) { return parse(plain(text), scratch) }
	p.Check = nil
}
