package datetime

// dotNetLetters has what a run of each letter means, by its length. A longer run means what the last does.
var dotNetLetters = map[byte][]element{
	'y': {{shortYear, 0, ""}, {shortYear, 2, ""}, {year, 3, ""}},
	'M': {{month, 0, ""}, {month, 2, ""}, {monthName, 3, ""}, {monthName, 0, ""}},
	'd': {{day, 0, ""}, {day, 2, ""}, {weekdayName, 3, ""}, {weekdayName, 0, ""}},
	'H': {{hour, 0, ""}, {hour, 2, ""}},
	'h': {{hour12, 0, ""}, {hour12, 2, ""}},
	'm': {{minute, 0, ""}, {minute, 2, ""}},
	's': {{second, 0, ""}, {second, 2, ""}},
	'f': {{fraction, 1, ""}},
	'F': {{shortFraction, 1, ""}},
	't': {{meridiem, 1, ""}, {meridiem, 2, ""}},
	'z': {{shortOffsetHour, 0, ""}, {offsetHour, 0, ""}, {offset, 0, ":"}},
	'g': {{literal, 0, "A.D."}},
}

// DotNetModel compiles a custom format of T-SQL's FORMAT, such as yyyy-MM-dd.
func DotNetModel(format string) *Model { return compileDotNet(format, nil) }

// LocalDotNetModel is DotNetModel where / stands for a culture's separator, and K for a value's offset.
func LocalDotNetModel(format, dateSeparator string, zoned bool) *Model {
	zone := element{}
	if zoned {
		zone = element{offset, 0, ":"}
	}
	return compileDotNet(format, []token{{"/", element{text: dateSeparator}}, {"K", zone}})
}

func compileDotNet(format string, extra []token) *Model {
	model := &Model{century: tsqlCentury}
	for s := (scanner{text: format}); !s.done(); {
		var e element
		switch {
		case len(s.text) > 1 && s.take('%'):
			continue
		case len(s.text) > 1 && s.take('\\'):
			e = s.element(nil, (*scanner).takeExactly, "")
		case dotNetLetters[s.peek()] != nil:
			e = s.letterRun()
		default:
			e = s.element(extra, (*scanner).takeExactly, `"'`)
		}
		model.elements = append(model.elements, e)
	}
	return model
}

func (s *scanner) letterRun() element {
	letter, length := s.peek(), 0
	for s.take(letter) {
		length++
	}
	meanings := dotNetLetters[letter]
	e := meanings[min(length, len(meanings))-1]
	if e.part == year || e.part == fraction || e.part == shortFraction {
		e.width = min(length, NanoDigits)
	}
	return e
}
