package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"copyinto/executor/doctor/remedy"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/plan/fault"
)

var errInseparable = &diag.Kind{Text: "the files differ, and this statement cannot be told to read only some of them"}

// unmended is the advice on a cause that the search found no statement for.
const unmended = "no statement was found that reads this right: have the file written another way"

// largestCompared is the size of input up to which even a load that seems sound has all its values compared.
const largestCompared = 16 << 20

// rehearseWritten counts what the user's statement does to all its files.
func (x *examination) rehearseWritten(ctx context.Context) *outcome {
	return x.try(ctx, &remedy.Script{Reader: x.written}, &truth{})
}

// describeUnread reports on a load whose files have no reading, by what the load itself finds.
func (x *examination) describeUnread(ctx context.Context, r *Report) {
	if x.hintOnly {
		return
	}
	o := x.try(ctx, &remedy.Script{Reader: x.subject.Text}, &truth{})
	r.Rows, r.Loaded, r.RejectsBefore, r.RejectsAfter = o.loaded+o.rejected, o.loaded, o.rejected, o.rejected
	r.Broken = o.err != nil
	r.Causes = append(x.openingCauses(), o.causes()...)
	if x.openings != nil {
		before := x.rehearseWritten(ctx)
		r.RejectsBefore, r.Broken = before.rejected, before.err != nil
		r.Unproven = "the doctor cannot check the values of such a load; it gives " +
			session.Count(o.loaded, "row") + " and " + session.Count(o.rejected, "reject")
		x.offer(r, []remedy.Script{{Statement: x.subject.Text}})
	}
}

func (x *examination) openingCauses() (causes []Cause) {
	for _, o := range x.openings {
		causes = append(causes, Cause{Code: "statement", Text: o.Cause, Fix: o.Change})
	}
	return causes
}

// causes lists what a trial itself found wrong.
func (o *outcome) causes() (causes []Cause) {
	if o.err != nil {
		causes = append(causes, causeOf(o.err))
	}
	for _, file := range o.result.Files {
		if file.NotText != nil {
			causes = append(causes, causeOf(file.NotText))
		}
	}
	for _, r := range o.faults {
		causes = append(causes, r.cause)
	}
	for _, h := range o.hazards {
		causes = append(causes, h.cause)
	}
	return causes
}

// isPlainlySound spares a large load the comparison of all its values, if its samples are right and it has no
// reject and no hazard.
func (x *examination) isPlainlySound(ctx context.Context, r *Report) bool {
	isFaulty := func(g *group) bool {
		o := x.try(ctx, &remedy.Script{Reader: x.subject.Text}, g.excerpt)
		return !o.isExact() || o.causes() != nil || x.subject.Alterations(g.reading) != nil
	}
	isSmall := sizeOf(x.listed) <= largestCompared
	if x.openings != nil || x.hintOnly || isSmall || slices.ContainsFunc(x.groups, isFaulty) {
		return false
	}
	x.before = x.rehearseWritten(ctx)
	if x.before.causes() != nil {
		return false
	}
	r.Rows, r.Loaded, r.Searched = x.before.loaded, x.before.loaded, true
	for _, g := range x.groups {
		r.Causes = x.merge(r.Causes, x.notes(g), g)
	}
	table, hasTriggers := x.subject.Plan.Target, len(x.Session.Scope.Catalog.AllObjects(catalog.Trigger)) > 0
	r.IsSureToLoad = table != nil && table.Constraints == nil && !table.Adopted && !hasTriggers && x.Pipe == ""
	return true
}

// measureWritten notes what the statement does as the user wrote it.
func (x *examination) measureWritten(ctx context.Context, r *Report) {
	for _, g := range x.groups {
		g.written = x.try(ctx, &remedy.Script{Reader: x.subject.Text}, g.excerpt)
	}
	if x.hintOnly {
		return
	}
	if x.before == nil {
		x.before = x.rehearseWritten(ctx)
	}
	r.RejectsBefore, r.Broken = x.before.rejected, x.before.err != nil || len(x.before.result.Files) == 0
	for _, g := range x.groups {
		r.Changes = x.addChanges(r.Changes, g)
	}
}

// mend searches for each group's fix, and reports the result.
func (x *examination) mend(ctx context.Context, r *Report) error {
	for _, g := range x.groups {
		if err := x.settle(ctx, g); err != nil {
			r.Causes, r.Changes = append(r.Causes, causeOf(err)), nil
			return ctx.Err()
		}
	}
	isUnited := x.unite(ctx)
	r.Searched = true
	isExact := !slices.ContainsFunc(x.groups, func(g *group) bool { return !g.best.isExact() })
	isChanged := x.openings != nil || x.alterations != nil ||
		slices.ContainsFunc(x.groups, func(g *group) bool { return !g.best.changesNothing() })
	// Short of the whole truth, a fix is still of use if it gives no wrong row.
	isOffered := isChanged && !slices.ContainsFunc(x.groups, func(g *group) bool {
		loadsNone := g.best.loaded == 0 && g.best.missing+g.best.rejected > 0
		return g.best.err != nil || g.best.wrong > 0 || loadsNone && len(x.groups) == 1
	})
	for _, g := range x.groups {
		r.Rows += g.truth().census.Rows + g.truth().census.Bad
		r.Loaded, r.RejectsAfter = r.Loaded+g.best.loaded, r.RejectsAfter+g.best.rejected
	}
	r.Causes = x.causes(isOffered, isUnited)
	if isOffered {
		var scripts []remedy.Script
		for _, g := range x.groups {
			if scripts == nil || !isUnited {
				scripts = append(scripts, *g.best.script)
			}
		}
		x.offer(r, scripts)
		failsNeedlessly := slices.ContainsFunc(x.groups, func(g *group) bool { return g.best.failsNeedlessly })
		r.readsRight = isExact && !x.isInDoubt() && !failsNeedlessly
		r.Unproven = x.whyUnproven(r)
		r.Proven = r.Unproven == ""
	} else if x.before != nil {
		r.Loaded, r.RejectsAfter, r.Changes = x.before.loaded, r.RejectsBefore, nil
	}
	if r.Causes == nil && !isOffered && x.before != nil {
		r.Causes = x.unexplained(isExact)
	}
	r.Files = x.countsOfFiles(isOffered)
	r.explainsFailure = !x.isInDoubt() && slices.ContainsFunc(x.groups, func(g *group) bool {
		return g.written.err != nil || g.written.rejected > g.excerpt.census.Bad+g.excerpt.refused+g.written.excused
	}) || x.openings != nil
	return nil
}

// unexplained keeps a load that goes wrong from passing as sound because no cause has a name.
func (x *examination) unexplained(isExact bool) []Cause {
	if causes := x.before.causes(); causes != nil || isExact || x.subject.Want.HasOperands() {
		return causes
	}
	return []Cause{{Code: "values", Text: "the statement does not give the rows that the file holds", Advice: unmended}}
}

func (x *examination) isInDoubt() bool {
	return slices.ContainsFunc(x.groups, func(g *group) bool { return g.reading.Doubts != nil })
}

func (x *examination) whyUnproven(r *Report) string {
	var missing int64
	var failure error
	var damage string
	for _, g := range x.groups {
		if i := slices.IndexFunc(g.best.hazards, hazard.Damages); i >= 0 {
			damage = g.best.hazards[i].cause.Text
		}
		missing += g.best.missing
		failure = cmp.Or(failure, g.best.refusal)
		if g.best.dropped > 0 {
			failure = cmp.Or[error](failure, errBadData.New())
		}
	}
	switch rest := "it reads the other " + session.Count(r.Loaded, "row") + " right"; {
	case missing > 0:
		return "it still loses " + session.Count(missing, "sound row")
	case failure != nil && r.readsRight:
		badRows := session.Count(r.RejectsAfter, "bad row")
		return "run as fixed, it still fails, since the statement does not tolerate " + badRows + "; " + rest
	case failure != nil:
		return "run as fixed, it still fails: " + diag.From(failure).Error()
	case slices.ContainsFunc(x.groups, func(g *group) bool { return g.best.script.FailsLast }):
		return "it loads " + session.Count(r.Loaded, "row") + " right, and then fails for " +
			session.Count(r.RejectsAfter, "bad row") + "; correct the file, or write MAXERRORS if rows may be lost"
	case damage != "":
		return "its rows are right here, but the server would not load them so"
	case x.isInDoubt():
		return "it rests on a guess, which the file does not settle"
	case slices.ContainsFunc(x.groups, (*group).hasSuspectRows):
		return "it loads rows that may not be what was meant"
	case slices.ContainsFunc(x.groups, (*group).failsHabitually):
		rows := session.Count(r.RejectsAfter, "row")
		return "it still rejects " + rows + ", too many to be sure that they are bad data"
	}
	return ""
}

// offer puts some scripts in a report as its fix.
func (x *examination) offer(r *Report, scripts []remedy.Script) {
	var statements []string
	order := x.Session.Scope.Settings.DateOrder
	for i, script := range scripts {
		if i == 0 {
			script.Before = slices.Concat(x.alterationSQL(), script.Before)
		} else if scripts[i-1].DateOrder != "" { // this one was proven under the session's own
			script.DateOrder = cmp.Or(script.DateOrder, order)
		}
		if x.ForEditing && i == len(scripts)-1 && cmp.Or(script.DateOrder, order) != order {
			script.OrderAfter = cmp.Or(order, "mdy")
		}
		if x.Pipe != "" && script.Statement == x.written {
			script.Statement, script.Before = script.Before[len(script.Before)-1], script.Before[:len(script.Before)-1]
		} else {
			script.Statement = x.Pipe + script.Statement
		}
		r.IsStaged = r.IsStaged || script.Form >= remedy.Staged
		r.ReadsTwice = r.ReadsTwice || script.BadRows != "" && script.Setup == ""
		r.scripts, statements = append(r.scripts, &script), append(statements, script.Statements()...)
	}
	var text strings.Builder
	if slices.ContainsFunc(x.groups, func(g *group) bool { return slices.ContainsFunc(g.best.choices, stopsAtRow) }) {
		text.WriteString("-- LASTROW counts this file's rows, and would cut a longer file short with no error.\n")
	}
	for _, statement := range statements {
		if remedy.NeedsOwnBatch(statement) {
			text.WriteString("GO\n" + statement + ";\nGO\n")
		} else {
			text.WriteString(grammar.Mask(x.Session.Dialect(), statement) + ";\n")
		}
	}
	r.FixedSQL = strings.TrimSuffix(strings.TrimPrefix(text.String(), "GO\n"), "\n")
}

func (x *examination) countsOfFiles(isFixed bool) (all []FileCounts) {
	if len(x.listed) < 2 || x.before == nil {
		return nil
	}
	before, after := map[string]int64{}, map[string]FileCounts{}
	for _, o := range x.before.result.Files {
		before[o.File.URL] = o.Rejected
		after[o.File.URL] = FileCounts{Rows: o.Parsed - o.Blank, RejectsAfter: o.Rejected}
	}
	for _, g := range x.groups {
		for _, o := range g.best.result.Files {
			counts := g.truth().perFile[o.File.URL]
			counts.RejectsAfter = max(counts.RejectsAfter, o.Rejected)
			if !isFixed {
				counts.RejectsAfter = before[o.File.URL]
			}
			after[o.File.URL] = counts
		}
	}
	for _, file := range x.listed {
		counts := after[file.URL]
		counts.Name, counts.RejectsBefore = file.Name, before[file.URL]
		all = append(all, counts)
	}
	return all
}

// causes lists the findings: what the fix mends, then what it leaves.
func (x *examination) causes(isOffered, isUnited bool) []Cause {
	mended, left := x.openingCauses(), []Cause(nil)
	for _, g := range x.groups {
		var own []Cause
		if isOffered || g.best.isExact() {
			own = x.mendedIn(g)
		}
		if !g.best.isExact() {
			own = x.withUnmended(own, g)
		}
		remaining := slices.Concat(x.badData(g), x.remaining(g, isOffered), x.notes(g))
		if !g.best.changesNothing() || !g.best.isExact() {
			remaining = append(doubts(g), remaining...)
		}
		mended, left = x.merge(mended, own, g), x.merge(left, remaining, g)
	}
	for _, a := range x.alterations {
		mended = append(mended, a.cause)
	}
	for i := range mended {
		if !isOffered {
			mended[i].Fix, mended[i].Advice = "", unmended
		}
	}
	if !isUnited && isOffered {
		mended = append(mended, x.differingFiles())
	}
	slices.SortStableFunc(left, func(a, b Cause) int { return cmp.Compare(b.Rows, a.Rows) })
	return append(mended, left...)
}

// merge adds one group's causes to those of the others.
func (x *examination) merge(all, own []Cause, g *group) []Cause {
	var names []string
	for _, file := range g.files {
		names = append(names, file.Name)
	}
	for _, c := range own {
		c.AtLeast = g.whole == nil && c.Rows > 0
		if c.Files == nil || g.whole == nil {
			c.Files = names
		}
		i := slices.IndexFunc(all, func(known Cause) bool { return known.Text == c.Text && known.Fix == c.Fix })
		if i < 0 {
			all = append(all, c)
			continue
		}
		if !slices.Contains(all[i].Files, c.Files[0]) {
			all[i].Rows, all[i].Files = all[i].Rows+c.Rows, slices.Concat(all[i].Files, c.Files)
		}
	}
	return all
}

func (x *examination) differingFiles() Cause {
	var others []string
	for _, g := range x.groups[1:] {
		for _, file := range g.files {
			others = append(others, file.Name)
		}
	}
	return Cause{
		Code: "files", Fix: "a statement for each kind of file",
		Text: "no one statement reads both " + x.groups[0].files[0].Name + " and " + ListOf(others),
	}
}

// remaining lists what the chosen statement's own trial found, beyond bad data.
func (x *examination) remaining(g *group, isOffered bool) (causes []Cause) {
	o := g.best.outcome
	if !isOffered && !g.best.changesNothing() {
		o = g.written
	}
	isExplained := g.best.isExact() && !g.best.failsNeedlessly
	if o.err != nil {
		causes = append(causes, causeOf(o.err))
	}
	for _, r := range o.faults {
		if r.detail == fault.InExpression && g.truth().refused > 0 || x.subject.IsComputed(r.column-1) ||
			!isExplained && (isOffered || g.best.changesNothing()) {
			cause := r.cause
			if o == g.written && g.excerpt != g.whole {
				cause.Files, cause.Samples = nil, nil // their names and lines are those of an excerpt
			}
			causes = append(causes, cause)
		}
	}
	if isExplained && o.rejected > g.truth().census.Bad+g.truth().refused+o.excused {
		causes = append(causes, x.rejectedAsides(g)...)
	}
	for _, h := range o.hazards {
		if o == g.best.outcome {
			causes = append(causes, h.cause)
		}
	}
	return causes
}
