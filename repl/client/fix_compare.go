package client

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/doctor"
	"copyinto/grammar/diag"
	"copyinto/repl/mend"
)

// comparison holds the rehearsal of edited scripts against what their fixes promised.
type comparison struct {
	// before and after ran as written. found ran each load as fixed.
	before, found, after *rehearsal
	fixes                []fix
}

// find gives a rehearsal's run of the load that another has.
func (r *rehearsal) find(load diagnosis) (diagnosis, bool) {
	for _, own := range r.loads {
		if own.Place == load.Place && own.Statement == load.Statement && own.turn == load.turn {
			return own, true
		}
	}
	return diagnosis{}, false
}

var (
	errOtherText  = errors.New("the edited script does not run the SQL that was proven")
	errOtherRows  = errors.New("the edited script does not give the rows that were proven")
	errOtherLoads = errors.New("the edited script runs other loads")
)

// firstFault gives the first thing that is not as promised, or nil, and the index of the fix to blame.
func (c comparison) firstFault() (culprit int, err error) {
	rest := c.after.loads
	for i, load := range c.found.loads {
		at, reads := slices.IndexFunc(c.fixes, func(one fix) bool { return one.index == i }), 1
		if at >= 0 && load.ReadsTwice {
			reads = 2
		}
		switch {
		case len(rest) < reads:
			err = errOtherLoads
		case at >= 0:
			culprit, err = at, cmp.Or(checkFixed(load, rest[0]), checkFixed(load, rest[reads-1]))
		default:
			culprit, err = c.blame(load, culprit), c.checkUnharmed(load, rest[0])
		}
		if err != nil {
			return culprit, c.newFailureOr(err)
		}
		rest = rest[reads:]
	}
	if len(rest) > 0 {
		err = errOtherLoads
	}
	return culprit, c.newFailureOr(err)
}

// blame finds the fix that changes a load's text or its file format, or else keeps to the latest.
func (c comparison) blame(load diagnosis, latest int) int {
	touches := func(one fix) bool {
		return one.inScript.Place() == load.inScript.Place() || load.Format != "" && one.Format == load.Format
	}
	if at := slices.IndexFunc(c.fixes, touches); at >= 0 {
		return at
	}
	return latest
}

// newFailureOr prefers an error that the scripts did not have before, which says more than its effects do.
func (c comparison) newFailureOr(err error) error {
	known := slices.Clone(c.before.failures)
	for _, failure := range c.after.failures {
		at := slices.IndexFunc(known, func(old *diag.Error) bool { return old.Error() == failure.Error() })
		if at < 0 {
			return fmt.Errorf("the edited script fails: %w", failure)
		}
		known = slices.Delete(known, at, at+1)
	}
	return err
}

// checkFixed holds a load of the edited scripts against the fix that made it.
func checkFixed(load, now diagnosis) error {
	edit := load.Edits[len(load.Edits)-1]
	statements := edit.Statements
	if edit.Format != "" {
		statements = []string{load.Site.Text()}
	}
	isNow := func(statement string) bool { return mend.IsSame(edit.Dialect, statement, now.Site.Text()) }
	switch {
	case !slices.ContainsFunc(statements, isNow):
		return errOtherText
	case now.Fails || now.Broken || now.FixedSQL != "":
		return errOtherRows
	case load.IsStaged: // its rows come from a query over this load, which was proven with it
	case now.Loaded != load.Loaded || now.RejectsBefore != load.RejectsAfter || hasNewCause(now, load):
		return errOtherRows
	}
	return nil
}

// checkUnharmed holds a load that gets no fix against how it ran before.
func (c comparison) checkUnharmed(load, now diagnosis) error {
	was, ran := c.before.find(load)
	if !ran {
		was = load
	}
	isWorse := now.Fails && !was.Fails || now.Broken && !was.Broken ||
		now.RejectsBefore > was.RejectsBefore && !was.Broken
	changesRows := was.FixedSQL == "" && !was.Broken && (now.FixedSQL != "" || now.Loaded != was.Loaded)
	if isWorse || changesRows || hasNewCause(now, was) {
		statement := diag.Clip(strings.Join(strings.Fields(load.Statement), " "), 80)
		return fmt.Errorf("it would harm the load at %s: %s", load.inScript.Place(), statement)
	}
	return nil
}

func hasNewCause(now, was diagnosis) bool {
	return slices.ContainsFunc(now.Causes, func(cause doctor.Cause) bool {
		isAlike := func(old doctor.Cause) bool { return old.Code == cause.Code && old.Column == cause.Column }
		return !slices.ContainsFunc(was.Causes, isAlike)
	})
}
