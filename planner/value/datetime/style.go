package datetime

import (
	"strings"

	"copyinto/planner/value"
)

// style is one of the numbered styles of T-SQL's CONVERT. In its patterns, _ pads
// with a space, Y is the year at the style's length, and F the type's own fraction.
type style struct{ date, between, clock, order string }

// styles holds those without a century; adding 100 gives four-digit years.
var styles = map[int]style{
	0:  {"MMM _d yyyy", " ", "_h:mmtt", ""},
	1:  {"MM/dd/Y", "", "", "mdy"},
	2:  {"Y.MM.dd", "", "", "ymd"},
	3:  {"dd/MM/Y", "", "", "dmy"},
	4:  {"dd.MM.Y", "", "", "dmy"},
	5:  {"dd-MM-Y", "", "", "dmy"},
	6:  {"dd MMM Y", "", "", "dmy"},
	7:  {"MMM dd, Y", "", "", "mdy"},
	8:  {"", "", "HH:mm:ss", ""},
	9:  {"MMM _d yyyy", " ", "_h:mm:ss:Ftt", ""},
	10: {"MM-dd-Y", "", "", "mdy"},
	11: {"Y/MM/dd", "", "", "ymd"},
	12: {"YMMdd", "", "", "ymd"},
	13: {"dd MMM yyyy", " ", "HH:mm:ss:F", ""},
	14: {"", "", "HH:mm:ss:F", ""},
	20: {"yyyy-MM-dd", " ", "HH:mm:ss", "ymd"},
	21: {"yyyy-MM-dd", " ", "HH:mm:ss.F", "ymd"},
	22: {"MM/dd/yy", " ", "_h:mm:ss tt", "mdy"},
	23: {"yyyy-MM-dd", "", "", "ymd"},
	24: {"", "", "HH:mm:ss", ""},
	25: {"yyyy-MM-dd", " ", "HH:mm:ss.F", "ymd"},
	26: {"yyyy-MM-dd", "T", "HH:mm:ss.F", "ymd"},
	27: {"yyyy-MM-dd", "T", "HH:mm:ss.F", "ymd"},
}

// The styles that are ISO 8601, with an offset and in UTC.
const (
	StyleISO = 126
	StyleUTC = 127
)

// styleUS pads the hour even of a time that stands alone.
const styleUS = 22

func findStyle(number int) (style, bool) {
	s, ok := styles[number%100]
	return s, ok && number <= StyleUTC && (number < 26 || number >= 100 && (number <= 121 || number >= StyleISO))
}

// StyleOrder is the DATEFORMAT that a style of CONVERT reads by; "" keeps the session's.
func StyleOrder(number int) (order string, ok bool) {
	s, ok := findStyle(number)
	return s.order, ok
}

// StyleAccepts reports whether a date of three numbers has its year where, and as long as, a style wants it.
// Other spellings, and ISO dates, pass under every style.
func StyleAccepts(number int, text string, legacy bool) bool {
	style, _ := findStyle(number)
	s := scanner{text: strings.TrimSpace(text)}
	p, _ := usualPieces(s.text)
	for p.count < len(p.numbers) && !s.done() && p.read(&s, new(Moment)) {
	}
	short := number < 100 && !strings.Contains(style.date, "yyyy")
	switch {
	case style.order == "" || p.count < len(p.numbers) || p.named:
		return true
	case p.digits[0] == 4:
		return !short || !legacy
	case style.order == "ymd" && !legacy:
		return short && p.digits[2] <= 2
	}
	return short == (p.digits[2] <= 2)
}

var paddedTokens = []token{{"_d", element{day, 0, " "}}, {"_h", element{hour12, 0, " "}}}

// StyleModel is how a style of CONVERT writes a value of this kind with so many
// digits of fraction. Legacy is set for datetime and smalldatetime.
func StyleModel(number int, kind value.Kind, scale int, legacy bool) (*Model, bool) {
	s, ok := findStyle(number)
	pattern := s.date + s.between + s.clock
	switch {
	case kind == value.Date:
		pattern = s.date
	case kind == value.Time:
		pattern = s.clock
		if number != styleUS {
			pattern = strings.TrimPrefix(pattern, "_")
		}
	case kind == value.TimestampTZ && s.clock != "":
		pattern += zoneSuffix(number)
	}
	digits := ""
	if scale > 0 {
		digits = "." + strings.Repeat("f", scale)
	}
	millis := digits
	if legacy {
		millis = ":fff"
	}
	year := "yy"
	if number >= 100 {
		year = "yyyy"
	}
	pattern = strings.NewReplacer("Y", year, ".F", digits, ":F", millis).Replace(pattern)
	return compileDotNet(pattern, paddedTokens), ok && pattern != ""
}

func zoneSuffix(number int) string {
	switch number {
	case StyleISO:
		return "zzz"
	case StyleUTC:
		return "Z"
	}
	return " zzz"
}
