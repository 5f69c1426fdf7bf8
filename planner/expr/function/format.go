package function

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/datetime"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// culture is how FORMAT writes, and PARSE reads, for one country. Only English names of months and days are known.
type culture struct {
	decimal.Symbols
	shortDate, longDate, shortTime, longTime string
	monthDay, dateSeparator                  string
	english                                  bool
}

var cultures = map[string]culture{
	"en-us": {decimal.Invariant, "M/d/yyyy", "dddd, MMMM d, yyyy", "h:mm tt", "h:mm:ss tt", "MMMM d", "/", true},
	"en-gb": {decimal.Symbols{Point: ".", Group: ",", BeforeAmount: "£"},
		"dd/MM/yyyy", "dd MMMM yyyy", "HH:mm", "HH:mm:ss", "d MMMM", "/", true},
	"de-de": {decimal.Symbols{Point: ",", Group: ".", AfterAmount: " €"},
		"dd.MM.yyyy", "dddd, d. MMMM yyyy", "HH:mm", "HH:mm:ss", "d. MMMM", ".", false},
}

func cultureNamed(name string) (culture, error) {
	known, ok := cultures[strings.ToLower(cmp.Or(name, "en-US"))]
	if !ok {
		return known, diag.NotSupported.New("the culture " + name)
	}
	return known, nil
}

func bindFormat(c *call) (*Bound, error) {
	from := c.args[0].Type
	if !from.Kind.IsNumber() && !from.Kind.IsTemporal() {
		return nil, c.wrongType(0)
	}
	b := c.formatting(from, func(format, name string) (convert.Formatter, error) {
		format = cmp.Or(format, "G")
		if err := checkFormat(format); err != nil {
			return nil, err
		}
		known, err := cultureNamed(name)
		if err != nil {
			return nil, err
		}
		if from.Kind.IsTemporal() {
			return known.dates(c, from, format)
		}
		// A format that does not suit the type gives NULL.
		write := decimal.DotNetFormat(format, &known.Symbols)
		if write == nil || from.Kind != value.Integer && decimal.IsIntegerFormat(format) {
			return nil, nil
		}
		return c.ofNumbers(from, write), nil
	})
	eval := b.Eval
	b.Eval = func(args []value.Value) (value.Value, error) { // a NULL format is the general one
		if args[0].IsNull() {
			return value.Null, nil
		}
		return eval(args)
	}
	return b.nulls(), nil
}

// pattern is what one of the standard formats, which are single letters, stands for; "" for another letter.
func (k *culture) pattern(letter string) string {
	const roundTrip, internet = "yyyy-MM-ddTHH:mm:ss.fffffffK", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"
	return map[string]string{
		"d": k.shortDate, "D": k.longDate, "t": k.shortTime, "T": k.longTime,
		"f": k.longDate + " " + k.shortTime, "F": k.longDate + " " + k.longTime, "U": k.longDate + " " + k.longTime,
		"g": k.shortDate + " " + k.shortTime, "G": k.shortDate + " " + k.longTime,
		"m": k.monthDay, "M": k.monthDay, "y": "MMMM yyyy", "Y": "MMMM yyyy",
		"s": "yyyy-MM-ddTHH:mm:ss", "u": "yyyy-MM-dd HH:mm:ssZ",
		"o": roundTrip, "O": roundTrip, "r": internet, "R": internet,
	}[letter]
}

func (k *culture) dates(c *call, from value.Type, format string) (convert.Formatter, error) {
	if from.Kind == value.Time {
		return timeSpans(c, from, format), nil
	}
	settings, inUTC := c.env.Settings, format == "u" || format == "r" || format == "R"
	zoned := from.Kind == value.TimestampTZ
	if len(format) == 1 {
		format = k.pattern(format)
	}
	switch {
	case format == "":
		return nil, nil
	case !k.english && !inUTC && (strings.Contains(format, "MMM") || strings.Contains(format, "ddd")):
		return nil, diag.NotSupported.New("the name of a month or day in a language other than English")
	case zoned && inUTC:
		from.Kind, settings.Zone = value.TimestampLTZ, time.UTC
	}
	return convert.ByModel(from, datetime.LocalDotNetModel(format, k.dateSeparator, zoned), settings), nil
}

// timeSpans formats a time as .NET's TimeSpan, whose hh runs to 23 and whose separators must be escaped.
func timeSpans(c *call, from value.Type, format string) convert.Formatter {
	by := func(pattern string) convert.Formatter {
		return convert.ByModel(from, datetime.DotNetModel(pattern), c.env.Settings)
	}
	switch format {
	case "c", "t", "T":
		whole, fractional := by("HH:mm:ss"), by("HH:mm:ss.fffffff")
		return func(dst []byte, v value.Value) []byte {
			if strings.Contains(v.Text(), ".") {
				return fractional(dst, v)
			}
			return whole(dst, v)
		}
	case "g":
		return by("H:mm:ss.FFFFFFF")
	case "G":
		return by("0:HH:mm:ss.fffffff")
	}
	if len(format) == 1 || strings.ContainsAny(strings.NewReplacer(`\:`, "", `\.`, "").Replace(format), "H:.t") {
		return nil
	}
	return by(strings.ReplaceAll(format, "h", "H"))
}

const longestStr = 8000

// numberInWidth is STR: a number aligned right, with as many of the places as fit, or else stars.
func numberInWidth(args []value.Value) (value.Value, error) {
	const usualWidth, mostPlaces = 10, 16
	width, places := intAt(args, 1, usualWidth), min(intAt(args, 2, 0), mostPlaces)
	if width < 1 || width > longestStr || places < 0 {
		return value.Null, nil
	}
	for n := decimal.OfFloatInFull(args[0].Float()); places >= 0; places-- {
		if text := n.Append(nil, places); len(text) <= width {
			return textOf(fmt.Sprintf("%*s", width, text))
		}
	}
	return textOf(strings.Repeat("*", width))
}

func bindFormatMessage(c *call) (*Bound, error) {
	const longestMessage = 2047
	if c.args[0].Type.Kind != value.Text {
		return nil, diag.NotSupported.New("FORMATMESSAGE with a message number")
	}
	return c.bound("tx", types.NVarchar(c.dialect, longestMessage), func(args []value.Value) (value.Value, error) {
		message, _ := convert.Prefix(FormatMessage(args[0].Text(), args[1:]), longestMessage, value.UTF16Units)
		return textOf(message)
	}).nulls(), nil
}

// FormatMessage fills in %s, %d and their kin, as RAISERROR and FORMATMESSAGE do.
func FormatMessage(format string, args []value.Value) string {
	const longestFlags = 7 // which keeps a width within reason
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		out.WriteString(before)
		end := len(rest) - len(strings.TrimLeft(rest, "-+ #.0123456789"))
		flags, verb := rest[:end], strings.TrimLeft(strings.TrimPrefix(rest[end:], "I64"), "hl")
		switch {
		case !found:
			return out.String()
		case verb == "" || !strings.Contains("diuoxXs", verb[:1]) || len(flags) > longestFlags:
			out.WriteByte('%')
			format = strings.TrimPrefix(rest, "%")
			continue
		case len(args) == 0 || args[0].IsNull():
			out.WriteString("(null)")
		case args[0].Class() == value.TextClass:
			fmt.Fprintf(&out, "%"+flags+"s", args[0].Text())
		case verb[0] == 'u' && args[0].Int() < 0:
			fmt.Fprintf(&out, "%"+flags+"d", uint32(args[0].Int()))
		case strings.Contains("oxX", verb[:1]):
			fmt.Fprintf(&out, "%"+flags+verb[:1], uint32(args[0].Int()))
		case args[0].Class() == value.IntClass:
			fmt.Fprintf(&out, "%"+flags+"d", args[0].Int())
		default:
			fmt.Fprintf(&out, "%"+flags+"v", args[0].Float())
		}
		format, args = verb[1:], args[min(1, len(args)):]
	}
}
