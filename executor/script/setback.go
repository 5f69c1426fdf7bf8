package script

import (
	"cmp"
	"errors"
	"slices"

	"copyinto/executor/session"
	"copyinto/grammar"
)

// A script that survives an error may leave out loads because of it: those that the error jumps over on its way to a
// handler, and those that the script then decides against. To tell such a decision from an ordinary one, an error is
// followed through the script. A variable that is set in a handler, or from @@ERROR, carries the error; so does one
// that is set from such a variable or whose assignment was jumped over, and so does a condition that reads one.

// blame is the error that the running statement acts on, or nil.
func (in *Interpreter) blame() *failure { return cmp.Or(in.consulted, in.frame.guard) }

// causeOf is the error behind a body's early end, or nil.
func causeOf(err error) *failure {
	if j, jumped := errors.AsType[*jump](err); jumped {
		return j.cause
	}
	f, _ := errors.AsType[*failure](err)
	return f
}

// passOver records the loads among statements that will not run because of an error. The cause may be nil.
func (in *Interpreter) passOver(cause *failure, list ...grammar.Statement) {
	if cause == nil || len(list) == 0 || in.stopsRun(cause) {
		return
	}
	finder := in.newLoadFinder()
	finder.search(in.frame.source, list)
	in.skipLoads(cause, finder.found)
	if finder.commits {
		in.spoiler = cause
	}
}

// jumpOver is passOver for statements that were next in line. The variables that they would have set carry the error.
func (in *Interpreter) jumpOver(cause *failure, list ...grammar.Statement) {
	if cause == nil || in.stopsRun(cause) {
		return
	}
	in.passOver(cause, list...)
	for _, name := range assignedIn(list) {
		if v := in.find(name); v != nil {
			v.carries = cause
		}
	}
}

// assignedIn names the variables that statements set.
func assignedIn(list []grammar.Statement) (names []string) {
	for _, stmt := range list {
		grammar.Walk(stmt, func(n grammar.Node) bool {
			switch n := n.(type) {
			case *grammar.Assign:
				names = append(names, n.Name.Text)
			case *grammar.Query:
				for _, target := range assignedBy(n) {
					names = append(names, target.Name)
				}
			}
			_, isExpression := n.(grammar.Expr)
			return !isExpression
		})
	}
	return names
}

// stopsRun reports whether nothing can follow a failure. The user needs no list of what then did not run.
func (in *Interpreter) stopsRun(f *failure) bool { return f.interrupted || f.final && !in.KeepGoing }

func (in *Interpreter) skipLoads(cause *failure, loads []session.Site) {
	if len(loads) > 0 {
		setback := in.setbackOf(cause)
		setback.Skipped = addSites(setback.Skipped, loads)
	}
}

// setbackOf has one entry for an error that comes again, as in a loop.
func (in *Interpreter) setbackOf(f *failure) *session.Setback {
	tally, place := &in.s.Tally, f.err.Place()
	for _, known := range tally.Setbacks {
		if known.Cause.Place() == place {
			f.setback = known
			return known
		}
	}
	f.setback = &session.Setback{Cause: f.err, Shown: f.reported}
	tally.Setbacks = append(tally.Setbacks, f.setback)
	return f.setback
}

func addSites(known, more []session.Site) []session.Site {
	type identity struct {
		line, start int
		text        string
	}
	identify := func(s session.Site) identity { return identity{s.Source.Line, s.Span.Start, s.Text()} }
	places := map[identity]int{}
	for i, site := range known {
		places[identify(site)] = i
	}
	for _, site := range more {
		i, repeated := places[identify(site)]
		switch {
		case !repeated:
			places[identify(site)] = len(known)
			known = append(known, site)
		case known[i].Built != site.Built:
			known[i].Built = "" // it stands for several loads, which no one retry makes good
		}
	}
	return known
}

// markReported notes that the user sees the error.
func (f *failure) markReported() {
	f.reported = true
	if f.setback != nil {
		f.setback.Shown = true
	}
}

// forgetSetbacks drops what a failure that ends the run has passed over, with those that led to it.
func (in *Interpreter) forgetSetbacks(f *failure) {
	for _, cause := range append(slices.Clip(f.causes), f) {
		tally := &in.s.Tally
		tally.Setbacks = slices.DeleteFunc(tally.Setbacks, func(s *session.Setback) bool { return s == cause.setback })
	}
}

// loadRan takes a load off the lists of those that were left out, as after a retry. One that has a variable in it may
// have read other files this time, and stays.
func (in *Interpreter) loadRan(stmt grammar.Statement, site session.Site) {
	if len(in.s.Tally.Setbacks) > 0 && !hasVariables(stmt) {
		text := grammar.Flatten(in.dialect(), site.Text())
		same := func(s session.Site) bool {
			if s.Built != "" {
				return s.Built == site.Source.Text
			}
			return s.Label == site.Label && grammar.Flatten(in.dialect(), s.Text()) == text
		}
		for _, setback := range in.s.Tally.Setbacks {
			setback.Skipped = slices.DeleteFunc(setback.Skipped, same)
			setback.Undone = slices.DeleteFunc(setback.Undone, same)
		}
	}
	if in.s.DB.InTransaction() {
		in.watchRollback(site)
	}
}

func hasVariables(stmt grammar.Statement) (has bool) {
	grammar.Walk(stmt, func(n grammar.Node) bool {
		_, isVariable := n.(*grammar.Variable)
		has = has || isVariable
		return !has
	})
	return has
}

// watchRollback counts a load as undone if the script rolls it back because of an error.
func (in *Interpreter) watchRollback(load session.Site) {
	before := in.uncommitted
	in.uncommitted = append(before, load)
	in.s.DB.OnRollback(func() {
		in.uncommitted = before
		cause := cmp.Or(in.blame(), in.handled(), in.spoiler)
		if cause != nil && !cause.interrupted {
			setback := in.setbackOf(cause)
			setback.Undone = slices.Insert(setback.Undone, 0, load) // the latest is undone first
		}
	})
}

// OpenTransaction gives the statement that began the open transaction, and the loads that have run in it.
func (in *Interpreter) OpenTransaction() (begun session.Site, loads []session.Site) {
	return in.begun, in.uncommitted
}

// site is a statement of the running frame.
func (in *Interpreter) site(stmt grammar.Statement, label string) session.Site {
	return session.Site{Source: in.frame.source, Span: stmt.Span(), Label: label}
}
