package pipeline

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"copyinto/executor/format/delimited"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// shape is where the plan's fields lie in one delimited file's records.
type shape struct {
	// places holds each field's index in a record, or -1.
	places []int
	// byPlace is the reverse, for the first keep fields of a record.
	byPlace     []*field
	width, keep int
	// unread lists the places that are watched for an UnreadValue.
	unread []int
}

func (s *shape) index(fields []field) {
	s.keep = slices.Max(append(s.places, -1)) + 1
	s.byPlace = make([]*field, s.keep)
	for i, place := range slices.Backward(s.places) {
		if place >= 0 {
			s.byPlace[place] = &fields[i]
		}
	}
}

// watchUnread finds the places that have no name and that the plan does not account for, and keeps their fields too.
func (s *shape) watchUnread(header []string, omitted []plan.Field) {
	for place := range s.width {
		named := place < len(header) && strings.TrimSpace(header[place]) != ""
		isHere := func(f plan.Field) bool { return f.Position == place+1 }
		if !named && s.fieldAt(place+1) == nil && !slices.ContainsFunc(omitted, isHere) {
			s.unread = append(s.unread, place)
		}
	}
	if n := len(s.unread); n > 0 && s.unread[n-1] >= s.keep {
		s.keep = s.unread[n-1] + 1
		s.byPlace = slices.Concat(s.byPlace, make([]*field, s.keep-len(s.byPlace)))
	}
}

// usualFields gives the range of the number of fields in a record that lacks none and has no surplus.
func (s *shape) usualFields() (fewest, most int32) {
	if s.width == 0 {
		return int32(s.keep), math.MaxInt32
	}
	return int32(s.keep), int32(s.width)
}

func (s *shape) fieldAt(position int) *field {
	if position < 1 || position > s.keep {
		return nil
	}
	return s.byPlace[position-1]
}

// columnAt gives the column that is made from a record's field; both count from 1, and 0 is none.
func (s *shape) columnAt(position int) int {
	if f := s.fieldAt(position); f != nil {
		return f.column
	}
	return 0
}

// keepsCR reports whether a CR after a record's last field would change its value. Numbers and dates are trimmed,
// unless empty, and so are booleans under some rules.
func (s *shape) keepsCR(rules *convert.Rules, data []byte, r *delimited.Record) bool {
	f := s.fieldAt(int(r.Fields))
	if f == nil {
		return false
	}
	text := bytes.TrimSuffix(data[r.Start:r.TextEnd], []byte("\r"))
	trimmed := f.Type.Kind.IsNumber() || f.Type.Kind.IsTemporal() ||
		f.Type.Kind == value.Boolean && rules.Booleans != convert.BooleanDigit
	return !trimmed || len(text) == 0 || !isLetterOrDigit(text[len(text)-1])
}

func isLetterOrDigit(c byte) bool { return c-'0' <= 9 || c|0x20-'a' < 26 }
