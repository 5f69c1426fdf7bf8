// Package noeffect decides about the statements, clauses and options that the grammar reads by name alone.
// Each is acted on elsewhere, or is in the list with the reason why it changes nothing, or is refused.
package noeffect

import (
	"slices"
	"strings"
	"sync"

	"copyinto/grammar"
	"copyinto/grammar/diag"
)

// row gives one reason for some things that have no effect.
type row struct {
	place *Place
	// patterns are separated by commas. In one, A|B is either word, and NAME=A|B is a setting at one of those values
	// or being unset. A final * is any ending, a word in lower case any name, and ... all that follows.
	patterns string
	reason   string
}

// Place is somewhere in one vendor's SQL where a name is chosen from many.
type Place struct {
	// title heads its rows in the manual, and noun names it in an error.
	title, noun string
	// The patterns of what other code acts on, of the words that only join others, and of what copyinto lacks.
	acted, joining, lacked string
	// also are the places whose names may stand here too.
	also []*Place
	// unknown is the vendor's error for any other name. It is nil where the vendor's list has no known end,
	// and such a name is then not supported.
	unknown *diag.Kind
}

type treatment uint8

const (
	acted treatment = iota
	ignored
	lacked
)

// pattern is one way to start a run of items.
type pattern struct {
	words     []string
	treatment treatment
}

// item is a name in upper case, with the value that = gives it.
type item struct {
	name, value string
	hasValue    bool
	span        diag.Span
}

func itemsOf(options []*grammar.Option) []item {
	var items []item
	for _, option := range options {
		switch {
		case option.Name == "":
		case option.Value == nil:
			items = append(items, item{name: option.Name, span: option.Span()})
		default:
			items = append(items, item{option.Name, option.Value.Text, true, option.Span()})
		}
	}
	return items
}

// split cuts a list of patterns into each one's words.
func split(patterns string) (all [][]string) {
	for text := range strings.SplitSeq(patterns, ",") {
		if words := strings.Fields(text); len(words) > 0 {
			all = append(all, words)
		}
	}
	return all
}

// compiled holds the patterns of each place that has been asked about.
var compiled sync.Map

// patterns has a place's own before those that it shares, since the first of two equal matches wins.
func (p *Place) patterns() []pattern {
	known, found := compiled.Load(p)
	if found {
		return known.([]pattern)
	}
	var all []pattern
	add := func(patterns string, how treatment) {
		for _, words := range split(patterns) {
			all = append(all, pattern{words, how})
		}
	}
	add(p.acted, acted)
	add(p.joining, ignored)
	for _, r := range list {
		if r.place == p {
			add(r.patterns, ignored)
		}
	}
	add(p.lacked, lacked)
	for _, other := range p.also {
		all = append(all, other.patterns()...)
	}
	compiled.Store(p, all)
	return all
}

// match says how many items the pattern covers, or 0, and how it treats them.
// A setting at a value that the pattern does not give is lacked.
func (p pattern) match(items []item) (covered int, how treatment) {
	how = p.treatment
	for i, word := range p.words {
		if word == "..." {
			return len(items), how
		}
		if i == len(items) {
			return 0, how
		}
		names, values, limited := strings.Cut(word, "=")
		isAnyName := 'a' <= word[0] && word[0] <= 'z'
		if !isAnyName && !isAmong(items[i].name, names) {
			return 0, how
		}
		if limited && items[i].hasValue && !isAmong(strings.ToUpper(items[i].value), values) {
			how = lacked
		}
	}
	return len(p.words), how
}

func isAmong(word, choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		family, isFamily := strings.CutSuffix(choice, "*")
		if choice == word || isFamily && strings.HasPrefix(word, family) {
			return true
		}
	}
	return false
}

// next finds the longest pattern that the items start with.
func (p *Place) next(items []item) (covered int, how treatment) {
	for _, candidate := range p.patterns() {
		n, treated := candidate.match(items)
		if n > covered {
			covered, how = n, treated
		}
	}
	return covered, how
}

// Check refuses the first of the options that is neither acted on nor without effect.
func (p *Place) Check(options []*grammar.Option) *diag.Error { return p.check(itemsOf(options)) }

// CheckSetting is Check for one name and its value.
func (p *Place) CheckSetting(name, value string) *diag.Error {
	return p.check([]item{{name: name, value: value, hasValue: true}})
}

// Ignores reports whether a name of one or several words has no effect here.
func (p *Place) Ignores(phrase string) bool { return p.treats(phrase, ignored) }

// ActsOn reports whether a name of one or several words has an effect here.
func (p *Place) ActsOn(phrase string) bool { return p.treats(phrase, acted) }

func (p *Place) treats(phrase string, wanted treatment) bool {
	items := itemsOfPhrase(phrase)
	covered, how := p.next(items)
	return covered > 0 && covered == len(items) && how == wanted
}

func itemsOfPhrase(phrase string) (items []item) {
	for word := range strings.FieldsSeq(strings.ToUpper(phrase)) {
		items = append(items, item{name: word})
	}
	return items
}

func (p *Place) check(items []item) *diag.Error {
	for len(items) > 0 {
		covered, how := p.next(items)
		switch {
		case covered == 0:
			return p.refuseUnknown(items)
		case how == lacked:
			return p.refuseLacked(items[:covered])
		}
		items = items[covered:]
	}
	return nil
}

// refuseUnknown blames the first item that no pattern can go on with.
func (p *Place) refuseUnknown(items []item) *diag.Error {
	if p.unknown == nil {
		return diag.NotSupported.New(items[0].name).At(items[0].span)
	}
	at := 0
	expected := p.expectedAfter(nil)
	for ; at+1 < len(items); at++ {
		following := p.expectedAfter(items[:at+1])
		if following == nil {
			break
		}
		expected = following
	}
	unknown, kind := items[at], p.unknown
	if kind == errProperty && !unknown.hasValue {
		kind = grammar.Syntax
	}
	expected = slices.DeleteFunc(expected, func(name string) bool { return name == unknown.name })
	return kind.New(unknown.name, p.noun).At(unknown.span).WithHint(diag.DidYouMean(unknown.name, expected))
}

// expectedAfter lists the words that may follow the first items of a pattern.
func (p *Place) expectedAfter(start []item) (words []string) {
	for _, candidate := range p.patterns() {
		if len(candidate.words) <= len(start) {
			continue
		}
		if n, _ := (pattern{words: candidate.words[:len(start)]}).match(start); n == len(start) {
			names, _, _ := strings.Cut(candidate.words[len(start)], "=")
			words = slices.AppendSeq(words, strings.SplitSeq(names, "|"))
		}
	}
	return words
}

// refuseLacked names a clause by its keywords, which come before the first name that the script chose.
func (p *Place) refuseLacked(items []item) *diag.Error {
	named := len(items)
	for _, candidate := range p.patterns() {
		if n, how := candidate.match(items); n == len(items) && how == lacked {
			chosen := slices.IndexFunc(candidate.words, func(word string) bool { return word == strings.ToLower(word) })
			if chosen > 0 {
				named = chosen
			}
			break
		}
	}
	names := make([]string, named)
	for i := range names {
		names[i] = items[i].name
	}
	what, last := strings.Join(names, " "), items[named-1]
	hint := hints[what]
	switch {
	case p == SetOptions:
		what = "SET " + what + " " + last.value
	case p == commands:
		what = "DBCC " + what
	case last.value != "":
		what += " = " + last.value
	}
	span := diag.Span{Start: items[0].span.Start, End: last.span.End}
	return diag.NotSupported.New(what).At(span).WithHint(hint)
}
