package mend

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar"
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
	errInRaw    = errors.New("the fix has $$, and would stand within $$")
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
	if len(edit.Statements) > 1 {
		err = checkSeveral(edit, hunks, last.view)
	}
	return changes, err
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

// checkSeveral refuses a fix of several statements that would change what the script means beyond its load.
func checkSeveral(edit doctor.Edit, hunks []hunk, v *view) error {
	site := edit.Site
	isAlone := len(grammar.Tokens(edit.Dialect, site.Source.Text[:site.Span.Start])) == 0
	if !edit.Dialect.IsTSQL() && v.offsets != nil && isAlone || v.isJavaScript {
		return errOneStatement
	}
	written := v.text
	following := site.Source.Text[site.Span.End:]
	if !script.IsBuilt(site.Source) {
		start, _, _ := v.file.lineSpan(site.Source.ScriptPosition(site.Span.Start).Line)
		_, end, _ := v.file.lineSpan(site.Source.ScriptPosition(site.Span.End).Line)
		written = v.file.Text[start:max(start, end)]
		if v.offsets == nil && len(grammar.Tokens(edit.Dialect, strings.TrimLeft(following, ";"))) == 0 {
			following = v.file.Text[max(start, end):]
		}
	}
	if err := checkNothingFilledIn(edit, hunks, v, written); err != nil {
		return err
	}
	if last := hunks[len(hunks)-1]; strings.HasPrefix(last.text, lineBreak) || strings.Contains(last.text, ";") &&
		last.Start > site.Span.Start {
		return checkFollowers(edit, following)
	}
	return nil
}

// checkNothingFilledIn refuses to write out what a variable gave in this run. written is the statement in its file.
func checkNothingFilledIn(edit doctor.Edit, hunks []hunk, v *view, written string) error {
	for _, token := range grammar.Tokens(edit.Dialect, edit.Site.Text()) {
		if token.Kind == grammar.SymbolToken || strings.Contains(written, token.Text) ||
			strings.Contains(written, v.escape(token.Text)) {
			continue
		}
		value := mention(strings.Trim(token.Text, `'"[]`))
		if slices.ContainsFunc(hunks, func(h hunk) bool { return value.MatchString(h.text) }) {
			return fmt.Errorf("the fix would repeat %s, which comes from a variable", token.Text)
		}
	}
	return nil
}

// mention matches a name as a word of its own.
func mention(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `($|\W)`)
}

// Uses counts the places where the scripts name a file format, other than to create, change or drop it.
func (s *Scripts) Uses(d dialect.Dialect, format string) (count int) {
	name := regexp.QuoteMeta(format)
	about := regexp.MustCompile(`(?i)\bFORMAT\s+(IF\s+(NOT\s+)?EXISTS\s+)?[\w$."\[\]]*\b` + name + `\b`)
	named := regexp.MustCompile(`(?i)\b` + name + `\b`)
	for _, f := range s.Files {
		code := grammar.Flatten(d, f.Text)
		count += len(named.FindAllStringIndex(code, -1)) - len(about.FindAllStringIndex(code, -1))
	}
	return count
}
