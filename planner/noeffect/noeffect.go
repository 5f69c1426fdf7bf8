// Package noeffect decides about the statements, clauses and options that the grammar reads by name alone.
// Each is acted on elsewhere, or is in List with the reason why it changes nothing, or is refused.
package noeffect

import (
	"slices"
	"strings"
	"sync"

	"copyinto/grammar"
	"copyinto/grammar/diag"
)

// Row gives one reason for some things that have no effect.
type Row struct {
	Place *Place
	// Patterns are separated by commas. In one, A|B is either word, and NAME=A|B is a setting at one of those values
	// or being unset. A word in lower case is any name, and ... is all that follows. Constants are passed over.
	Patterns string
	Reason   string
}

// Place is somewhere in one vendor's SQL where a name is chosen from many.
type Place struct {
	// Title heads its rows in the manual, and noun names it in an error.
	Title, noun string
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

// Split cuts a list of patterns into each one's words.
func Split(patterns string) (list [][]string) {
	for text := range strings.SplitSeq(patterns, ",") {
		if words := strings.Fields(text); len(words) > 0 {
			list = append(list, words)
		}
	}
	return list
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
		for _, words := range Split(patterns) {
			all = append(all, pattern{words, how})
		}
	}
	add(p.acted, acted)
	add(p.joining, ignored)
	for _, row := range List {
		if row.Place == p {
			add(row.Patterns, ignored)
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
			return p.refuseUnknown(items[0])
		case how == lacked:
			return p.refuseLacked(items[:covered])
		}
		items = items[covered:]
	}
	return nil
}

func (p *Place) refuseUnknown(unknown item) *diag.Error {
	if p.unknown == nil {
		return diag.NotSupported.New(p.lead() + unknown.name).At(unknown.span)
	}
	var known []string
	for _, candidate := range p.patterns() {
		names, _, _ := strings.Cut(candidate.words[0], "=")
		known = slices.AppendSeq(known, strings.SplitSeq(names, "|"))
	}
	known = slices.DeleteFunc(known, func(name string) bool { return name == unknown.name })
	kind := p.unknown
	if kind == errProperty && !unknown.hasValue {
		kind = grammar.Syntax
	}
	return kind.New(unknown.name, p.noun).At(unknown.span).WithHint(diag.DidYouMean(unknown.name, known))
}

// refuseLacked names a clause by its keywords, which come before the first name that the script chose.
func (p *Place) refuseLacked(items []item) *diag.Error {
	keywords := len(items)
	for _, candidate := range p.patterns() {
		if n, how := candidate.match(items); n == len(items) && how == lacked {
			chosen := slices.IndexFunc(candidate.words, func(word string) bool { return word == strings.ToLower(word) })
			if chosen > 0 {
				keywords = chosen
			}
			break
		}
	}
	names := make([]string, keywords)
	for i := range names {
		names[i] = items[i].name
	}
	what, last := strings.Join(names, " "), items[keywords-1]
	hint := hints[what]
	if last.value != "" {
		what += p.equals() + last.value
	}
	span := diag.Span{Start: items[0].span.Start, End: last.span.End}
	return diag.NotSupported.New(p.lead() + what).At(span).WithHint(hint)
}

// lead comes before the name of what is not supported.
func (p *Place) lead() string {
	if p == SetOptions || p == Commands {
		return p.noun + " "
	}
	return ""
}

func (p *Place) equals() string {
	if p == SetOptions {
		return " "
	}
	return " = "
}
