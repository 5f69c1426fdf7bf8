package datetime

// fixedStart is a shortcut through a model's first elements, for text that gives those numbers all their digits.
type fixedStart struct {
	pairs []fixedPair
	// elements is how many of the model's it covers, and length how many bytes of text.
	elements, length int
}

// fixedPair is two digits, which may follow a separator.
type fixedPair struct {
	at int
	// separator is 0 for none.
	separator, most byte
	// part is year for the century, and shortYear for the year within it.
	part part
}

func fixedStartOf(elements []element) (f fixedStart) {
	var separator byte
	add := func(p part, most byte) {
		if separator != 0 {
			f.length++
		}
		f.pairs = append(f.pairs, fixedPair{at: f.length, separator: separator, most: most, part: p})
		f.length, separator = f.length+2, 0
	}
	for i, e := range elements {
		switch e.part {
		case year:
			add(year, 99)
			add(shortYear, 99)
		case month, day, hour, minute, second:
			add(e.part, 99)
		case hour12:
			add(hour, 12)
		default:
			if e.part != literal || len(e.text) != 1 || e.text[0] == 0 || separator != 0 {
				return f
			}
			separator = e.text[0]
			continue
		}
		f.elements = i + 1
	}
	return f
}

// read reports false, and leaves m, for text that has to be read element by element.
func (f *fixedStart) read(text string, m *Moment) bool {
	if len(text) < f.length {
		return false
	}
	n := [second + 1]byte{year: 19, shortYear: 70, month: 1, day: 1}
	for _, p := range f.pairs {
		tens, units := text[p.at]-'0', text[p.at+1]-'0'
		if tens > 9 || units > 9 || tens*10+units > p.most || p.separator != 0 && text[p.at-1] != p.separator {
			return false
		}
		n[p.part] = tens*10 + units
	}
	m.Year, m.Month, m.Day = int(n[year])*100+int(n[shortYear]), int(n[month]), int(n[day])
	m.Hour, m.Minute, m.Second = int(n[hour]), int(n[minute]), int(n[second])
	return true
}
