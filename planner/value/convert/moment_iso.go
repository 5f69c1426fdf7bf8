package convert

import (
	"copyinto/planner/value"
	"copyinto/planner/value/datetime"
)

const (
	dateLength  = len("2006-01-02")
	clockLength = len("15:04:05")
)

// readsStored reports whether the parser reads stored text as it was meant.
func (p *momentParser) readsStored() bool {
	if p.minutes || p.syntax == TSQLDates && !p.tsql.ReadsISO() {
		return false
	}
	return p.model == nil || p.model.ReadsStored(p.Kind)
}

func (p *momentParser) storedLength() int {
	switch {
	case !p.readsStored():
	case p.Kind == value.Date:
		return dateLength
	case p.Kind == value.Timestamp:
		return dateLength + 1 + clockLength
	}
	return 0
}

// IsStoredMoment reports whether a text of some Parser's StoredLength is a date or a timestamp
// in stored form, in a year that every type has.
func IsStoredMoment(text string) bool {
	if storedYear(text) < firstDateTimeYear {
		return false
	}
	return len(text) == dateLength || text[dateLength] == ' ' && startsClock(text[dateLength+1:])
}

func startsClock(text string) bool {
	hour, minute, second, ok := datetime.ThreePairs(text, ':')
	return ok && hour < 24 && minute < 60 && second < 60
}

// compile adds a path for text that is already in stored form, or nearly.
func (p *momentParser) compile() parseFunc {
	switch {
	case !p.readsStored():
	case p.Kind == value.Date:
		return func(text string, scratch *[]byte) (value.Value, Outcome) {
			if len(text) == dateLength && storedYear(text) > 0 {
				return value.OfText(text), Outcome{}
			}
			return p.general(text, scratch)
		}
	case p.Kind == value.Time:
		return func(text string, scratch *[]byte) (value.Value, Outcome) {
			if n := p.storedClock(text); n > 0 {
				return value.OfText(text[:n]), Outcome{}
			}
			return p.general(text, scratch)
		}
	default:
		return p.timestamp
	}
	return p.general
}

func (p *momentParser) timestamp(text string, scratch *[]byte) (value.Value, Outcome) {
	if len(text) < dateLength+1+clockLength {
		return p.general(text, scratch)
	}
	clock, offset := cutOffset(text[dateLength+1:])
	year, n, separator := storedYear(text), p.storedClock(clock), text[dateLength]
	if year == 0 || n == 0 || p.ticks && year < firstDateTimeYear {
		return p.general(text, scratch)
	}
	if p.tsql.Plain && (offset != "" || len(clock) > len("15:04:05.000")) {
		return p.general(text, scratch)
	}
	wall := text[:dateLength+1+n]
	switch {
	case separator == ' ' && offset == "" && p.Kind == value.Timestamp:
		return value.OfText(wall), Outcome{}
	case separator != ' ' && separator != 'T', p.model != nil:
		return p.general(text, scratch)
	case p.Kind == value.Timestamp && (offset == "" || !p.literal):
		offset = ""
	case p.Kind == value.TimestampTZ && offset != "", p.Kind == value.TimestampLTZ && offset == utcOffset:
	default:
		return p.general(text, scratch)
	}
	start := len(*scratch)
	*scratch = append(append(*scratch, wall...), offset...)
	(*scratch)[start+dateLength] = ' '
	return textFrom(scratch, start), Outcome{}
}

const utcOffset = "+00:00"

// cutOffset splits a time from an offset that every vendor accepts, which it gives in stored form.
func cutOffset(text string) (clock, offset string) {
	if text[len(text)-1] == 'Z' {
		return text[:len(text)-1], utcOffset
	}
	clock, o := text[:len(text)-len(utcOffset)], text[len(text)-len(utcOffset):]
	signed := o[0] == '+' || o[0] == '-'
	wellFormed := signed && isDigit(o[1]) && isDigit(o[2]) && o[3] == ':' && isDigit(o[4]) && isDigit(o[5])
	if wellFormed && o[1:3] < "14" && o[4] < '6' && o != "-00:00" {
		return clock, o
	}
	return text, ""
}

// storedYear is the year of the stored date, after the first century, that text starts with; else 0.
func storedYear(text string) int {
	years, month, day, ok := datetime.ThreePairs(text[2:], '-')
	centuries := int(text[0]-'0')*10 + int(text[1]-'0')
	year := centuries*100 + years
	if ok && isDigit(text[0]) && isDigit(text[1]) && centuries > 0 && datetime.DayExists(year, month, day) {
		return year
	}
	return 0
}

// storedClock is the length, without trailing zeros, of a time that the type holds as written; else 0.
func (p *momentParser) storedClock(text string) int {
	if len(text) < clockLength || !startsClock(text) {
		return 0
	}
	if len(text) == clockLength {
		return clockLength
	}
	fraction := text[clockLength+1:]
	if text[clockLength] != '.' || fraction == "" || len(fraction) > datetime.NanoDigits || p.model != nil {
		return 0
	}
	if _, places := plainNumber(fraction); places != noPoint {
		return 0
	}
	for fraction != "" && fraction[len(fraction)-1] == '0' {
		fraction = fraction[:len(fraction)-1]
	}
	switch {
	case fraction == "":
		return clockLength
	case len(fraction) > p.Scale, p.ticks && len(fraction) == p.Scale && fraction[2] != '3' && fraction[2] != '7':
		return 0
	}
	return clockLength + 1 + len(fraction)
}
