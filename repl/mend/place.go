package mend

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar/dialect"
)

// Scripts are those of a run, with all that they include.
type Scripts struct {
	Files []*File
	// byName has each under every name that the run gives it, and nil under a name that two have had.
	byName map[string]*File
}

// Add returns the file at a path, which it decodes from data unless it has it already. path is "" for no file.
func (s *Scripts) Add(name, path string, data []byte) (*File, error) {
	at := slices.IndexFunc(s.Files, func(f *File) bool { return f.Path == path && path != "" })
	if at < 0 {
		f, err := NewFile(name, path, data)
		if err != nil {
			return nil, err
		}
		at, s.Files = len(s.Files), append(s.Files, f)
	}
	if s.byName == nil {
		s.byName = map[string]*File{}
	}
	if known, isTaken := s.byName[name]; isTaken && known != s.Files[at] {
		s.byName[name] = nil
	} else {
		s.byName[name] = s.Files[at]
	}
	return s.Files[at], nil
}

var (
	errNotFound = errors.New("what must change comes from a variable, or is put together as the script runs")
	errInRaw    = errors.New("it has $$, and would stand within $$")
)

// Place finds where in the files an edit belongs. runner is the statement that ran the edited one, if that was built.
func (s *Scripts) Place(edit doctor.Edit, runner session.Site) ([]Change, error) {
	hunks, err := hunksOf(edit)
	if err != nil {
		return nil, err
	}
	var changes []Change
	var last match
	for _, h := range hunks {
		if last, err = s.find(edit, h, runner); err != nil {
			return nil, err
		}
		v := last.view
		text := strings.ReplaceAll(h.text, lineBreak, v.file.lineEndAt(v.inFile(last.at)))
		if err := v.file.accepts(text); err != nil {
			return nil, err
		}
		if v.isRaw && strings.Contains(text, "$$") {
			return nil, errInRaw
		}
		change := Change{v.file, v.inFile(last.at), v.inFile(last.at + h.End - h.Start), v.escape(text)}
		if slices.ContainsFunc(changes, change.Conflicts) {
			return nil, errNotFound
		}
		changes = append(changes, change)
	}
	if changes == nil {
		return nil, errNotFound
	}
	if len(edit.Statements) > 1 {
		return changes, cmp.Or(checkRoom(edit, hunks, last.view), checkNothingFilledIn(edit, hunks, last.view))
	}
	if script.IsBuilt(edit.Site.Source) {
		return changes, nil // most of its words are in other strings, and a lone statement repeats none of its own
	}
	return changes, checkNothingFilledIn(edit, hunks, last.view)
}

// match is a place in a view that a hunk may belong at.
type match struct {
	view *view
	at   int
	// context counts the bytes on both sides that are those of the SQL that ran.
	context int
	// distance is how far it is from where it was expected.
	distance int
}

// leastContext is how much of a built text a string must share, unless that is all of the string.
const leastContext = 6

// find looks for a hunk on its own line, or for built SQL in every string.
func (s *Scripts) find(edit doctor.Edit, h hunk, runner session.Site) (best match, err error) {
	source := edit.Site.Source
	consider := func(v *view, at, distance int) {
		context, isThere := contextAt(v.text, at, source.Text, h)
		isWhole := context+h.End-h.Start == len(v.text)
		if !isThere || context == 0 || script.IsBuilt(source) && context < leastContext && !isWhole {
			return
		}
		// Of equals, the later is the deeper, and has the right escapes.
		if cmp.Or(context-best.context, best.distance-distance) >= 0 {
			best = match{v, at, context, distance}
		}
	}
	if script.IsBuilt(source) {
		s.searchStrings(edit.Dialect, runner, consider)
	} else if err := s.searchLine(edit, h, consider); err != nil {
		return best, err
	}
	if best.view == nil {
		return best, errNotFound
	}
	return best, nil
}

func (s *Scripts) searchLine(edit doctor.Edit, h hunk, consider func(v *view, at, distance int)) error {
	source := edit.Site.Source
	f, place := s.byName[source.ScriptName(h.Start)], source.ScriptPosition(h.Start)
	if f == nil {
		return errNoFile
	}
	start, end, exists := f.lineSpan(place.Line)
	if !exists {
		return errNotFound
	}
	for _, v := range viewsOf(f, edit.Dialect, start, end) {
		first := start
		if v.offsets != nil {
			first, _ = slices.BinarySearch(v.offsets, start)
		}
		for at := first; at <= len(v.text) && v.inFile(at) <= end; at++ {
			consider(v, at, abs(v.inFile(at)-start-place.Column))
		}
	}
	return nil
}

// searchStrings prefers the strings that come just before the statement which ran the SQL.
func (s *Scripts) searchStrings(d dialect.Dialect, runner session.Site, consider func(v *view, at, distance int)) {
	const far = 1 << 30
	for _, f := range s.Files {
		ran := -1
		if f == s.byName[runner.Source.ScriptName(runner.Span.End)] {
			_, ran, _ = f.lineSpan(runner.Source.ScriptPosition(runner.Span.End).Line)
		}
		for _, v := range viewsOf(f, d, 0, len(f.Text))[1:] {
			for at := range len(v.text) + 1 {
				distance := ran - v.inFile(at)
				if distance < 0 {
					distance = far
				}
				consider(v, at, distance)
			}
		}
	}
}

func abs(n int) int { return max(n, -n) }

// contextAt reports whether a text has what a hunk replaces at an offset, and counts the bytes around that which it
// shares with the hunk's source.
func contextAt(text string, at int, source string, h hunk) (shared int, isThere bool) {
	const enough = 1 << 10
	if !strings.HasPrefix(text[at:], source[h.Start:h.End]) {
		return 0, false
	}
	left, right, end := 0, 0, at+h.End-h.Start
	for left < min(at, h.Start, enough) && text[at-left-1] == source[h.Start-left-1] {
		left++
	}
	for right < min(len(text)-end, len(source)-h.End, enough) && text[end+right] == source[h.End+right] {
		right++
	}
	return left + right, true
}
