package delimited

import "bytes"

// guessReach bounds how far GuessCut looks back for a telling quote.
const guessReach = 16 << 10

// GuessCut guesses the last place at or before limit where a record starts, and gives limit when it
// sees none. Only a scan from the start of the file can know, so a caller must verify the guess.
func (s *Scanner) GuessCut(data []byte, limit int) int {
	first := s.lineStartBefore(data, limit)
	for cut := first; cut > 0 && first-cut < guessReach; {
		opening := s.openQuoteBefore(data, cut)
		if opening < 0 {
			return cut
		}
		cut = s.lineStartBefore(data, opening)
	}
	if first == 0 {
		return limit
	}
	return first
}

func (s *Scanner) lineStartBefore(data []byte, limit int) int {
	terminators := s.format.RowTerminators
	if layout := s.format.Layout; layout != nil && layout[len(layout)-1].Terminator != "" {
		terminators = []string{layout[len(layout)-1].Terminator}
	}
	var isLastByte [256]bool
	for _, t := range terminators {
		isLastByte[t[len(t)-1]] = true
	}
	for end := limit; end > 0 && len(terminators) > 0; end-- {
		if !isLastByte[data[end-1]] {
			continue
		}
		for _, t := range terminators {
			if end >= len(t) && startsWith(data[end-len(t):], t) && s.rowTerminatorAt(data[end-len(t):]) <= len(t) {
				return end
			}
		}
	}
	return 0
}

// openQuoteBefore guesses whether cut is inside quotes, and then gives the place of a quote before it; else -1.
// It goes back to a run of quotes that touches a terminator on one side only, which tells opening from closing.
func (s *Scanner) openQuoteBefore(data []byte, cut int) int {
	if len(s.format.Quote) != 1 || s.format.SingleLine {
		return -1
	}
	quote, floor := s.format.Quote[0], max(cut-guessReach, 0)
	if bytes.IndexByte(data[floor:cut], quote) < 0 {
		return -1
	}
	nearest, inside := -1, false
	for end := cut; ; {
		last := floor + bytes.LastIndexByte(data[floor:end], quote)
		if last < floor {
			break
		}
		for end = last; end > floor && data[end-1] == quote; {
			end--
		}
		if (last-end)%2 == 1 {
			continue
		}
		nearest = max(nearest, end)
		opens, closes := end == 0 || s.special[data[end-1]], s.special[data[last+1]]
		if closes && !opens {
			break
		}
		inside = !inside
		if opens && !closes {
			break
		}
	}
	if !inside {
		return -1
	}
	return nearest
}
