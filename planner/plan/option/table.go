// Package option checks and applies a statement's options from a table. The
// same table gives defaults, suggestions, EXPLAIN's list, completion and the manual.
package option

import (
	"cmp"
	"errors"
	"slices"

	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

// Table lists the options of one statement or clause. They configure a T.
type Table[T any] struct {
	// Owner names the statement or clause in errors.
	Owner   string
	Errors  Errors
	Entries []Entry[T]
}

// Errors are the kinds that a table raises, in its vendor's words. Each takes the option's name as {1},
// the table's owner as {2} and the value as written as {3}; BadValue also takes the shape as {4}.
type Errors struct {
	Unknown, Duplicate, BadValue *diag.Kind
	// AllowRepeats accepts an option given twice with the same value.
	AllowRepeats bool
}

// Our own wordings, for the Text of the kinds in Errors.
const (
	UnknownText   = "{2} has no option {1}"
	DuplicateText = "{1} is given twice"
	BadValueText  = "{1} takes {4}"
)

// Entry is one option.
type Entry[T any] struct {
	Name  string
	Takes Shape
	// Default is a word, a number or a 'string', applied when the option is not given.
	Default string
	// Otherwise describes a default that Apply does not set, for EXPLAIN and the manual.
	Otherwise string
	// Apply records the value. Entries apply in the table's order, whatever the statement's.
	Apply func(t *T, v Value)
	// Check refuses a value that has the right shape. Return ErrBadValue for the table's BadValue.
	Check func(v Value) error
	// NoEffect says why the option is accepted and changes nothing.
	NoEffect string
	// NotSupported says why the option is refused, unless it is set to its Default.
	NotSupported string
	// Secret values are never listed.
	Secret bool
	// Doc says what the option does, for the manual.
	Doc string
}

// ErrBadValue makes an entry's Check raise its table's BadValue.
var ErrBadValue = errors.New("bad option value")

// Result is what applying a table found.
type Result struct {
	// Options are those in force, defaults filled in, in the table's order.
	Options []plan.Option
	// Findings are all the faults, in the statement's order.
	Findings []*diag.Error
	given    []Setting
}

// Err returns the first finding, or nil.
func (r Result) Err() error {
	if len(r.Findings) == 0 {
		return nil
	}
	return r.Findings[0]
}

// Given returns an option that the statement wrote with a valid value, in normal form.
func (r Result) Given(name string) (Setting, bool) { return Find(r.given, name) }

// Has reports whether the statement wrote the option with a valid value.
func (r Result) Has(name string) bool {
	_, given := r.Given(name)
	return given
}

// Apply configures target from the defaults and the settings. A faulty setting is reported and left at its default.
func (t *Table[T]) Apply(target *T, settings []Setting) Result {
	var result Result
	for _, setting := range settings {
		if err := t.accept(&result, setting); err != nil {
			result.Findings = append(result.Findings, err.At(setting.Span))
		}
	}
	for _, entry := range t.Entries {
		setting, written := result.Given(entry.Name)
		if !written && entry.Default != "" {
			setting.Value, _ = entry.Takes.Read(Literal(entry.Default))
		}
		if entry.Apply != nil && (written || entry.Default != "") {
			entry.Apply(target, setting.Value)
		}
		if shown := entry.show(setting.Value); written || shown != "" {
			result.Options = append(result.Options, plan.Option{Name: entry.Name, Value: shown, Written: written})
		}
	}
	return result
}

const hidden = "(hidden)"

func (e *Entry[T]) show(v Value) string {
	switch {
	case e.Secret && v.Form != Absent:
		return hidden
	case v.Form == Absent:
		return e.Otherwise
	}
	return v.Written
}

func (t *Table[T]) accept(result *Result, setting Setting) *diag.Error {
	entry := t.Entry(setting.Name)
	if entry == nil {
		return t.raise(t.Errors.Unknown, setting, "").WithHint(diag.DidYouMean(setting.Name, t.Names()))
	}
	v, err := t.read(entry, setting)
	if err != nil {
		return err.At(setting.Value.Span)
	}
	if earlier, repeated := result.Given(entry.Name); repeated {
		if t.Errors.AllowRepeats && sameValue(earlier.Value, v) {
			return nil
		}
		return t.raise(t.Errors.Duplicate, setting, "")
	}
	if entry.NotSupported != "" && (entry.Default == "" || v.Text != Literal(entry.Default).Text) {
		refusal := diag.NotSupported.New("the option " + entry.Name)
		refusal.Notes = []string{entry.NotSupported}
		return refusal
	}
	setting.Value = v
	result.given = append(result.given, setting)
	return nil
}

func (t *Table[T]) read(entry *Entry[T], setting Setting) (Value, *diag.Error) {
	v, ok := entry.Takes.Read(setting.Value)
	if ok && entry.Check != nil {
		err := entry.Check(v)
		if err != nil && !errors.Is(err, ErrBadValue) {
			return v, diag.From(err)
		}
		ok = err == nil
	}
	if ok {
		return v, nil
	}
	if entry.Secret {
		setting.Value.Written = hidden
	}
	hint := entry.Name + " takes " + entry.Takes.Description
	if !slices.Contains(entry.Takes.Words, v.Text) {
		hint = cmp.Or(diag.DidYouMean(setting.Value.Text, entry.Takes.Words), hint)
	}
	return v, t.raise(t.Errors.BadValue, setting, entry.Takes.Description).WithHint(hint)
}

func (t *Table[T]) raise(kind *diag.Kind, setting Setting, shape string) *diag.Error {
	return kind.New(cmp.Or(setting.Name, setting.Value.Written), t.Owner, setting.Value.Written, shape)
}

func sameValue(a, b Value) bool {
	return a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, func(x, y Setting) bool {
		return x.Name == y.Name && sameValue(x.Value, y.Value)
	})
}

// Entry returns the option of that upper-case name, or nil.
func (t *Table[T]) Entry(name string) *Entry[T] {
	for i := range t.Entries {
		if t.Entries[i].Name == name {
			return &t.Entries[i]
		}
	}
	return nil
}

// Names lists the options, for completion.
func (t *Table[T]) Names() []string {
	names := make([]string, len(t.Entries))
	for i, entry := range t.Entries {
		names[i] = entry.Name
	}
	return names
}
