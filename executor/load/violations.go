package load

import (
	"context"
	"errors"
	"io"
	"slices"

	"copyinto/executor/files"
	"copyinto/executor/load/pipeline"
	"copyinto/executor/session"
	"copyinto/planner/catalog"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// HasKeys reports whether a table has constraints that only writing to it can check.
func HasKeys(t *catalog.Table) bool {
	return slices.ContainsFunc(t.Constraints, func(c catalog.Constraint) bool {
		return c.Enforced && (c.Kind.IsKey() || c.Kind == catalog.ForeignKey)
	})
}

// Violations shows visit every row that Rehearse passes and the table refuses. It writes the rows and undoes them, and
// keeps no record.
func Violations(ctx context.Context, s *session.Session, p *plan.Load, visit func(*files.File, *fault.Reject)) error {
	trial := *p
	trial.Policy = plan.Policy{MaxRejects: plan.Unlimited, SkipChecks: p.Policy.SkipChecks, Truncate: p.Policy.Truncate}
	trial.Redirect = nil
	w := newWriter(newJob(ctx, s, &trial))
	w.quiet = true
	if err := w.list(); err != nil {
		return err
	}
	return s.DB.Rehearse(func() error {
		defer w.abandon()
		if err := w.begin(); err != nil {
			return err
		}
		if err := w.selectFiles(); err != nil {
			return err
		}
		return w.writeAll(visit)
	})
}

func (w *writer) writeAll(visit func(*files.File, *fault.Reject)) error {
	err := w.start(w.table, w.newRows())
	if err != nil {
		return err
	}
	defer w.stop()
	refuse := func(row int, cause fault.Fault) *fault.Reject {
		reject := w.run.Refuse(row, cause)
		visit(w.outcome().File, reject)
		return reject
	}
	for err == nil {
		var event pipeline.Event
		if event, err = w.next(anyNumber); err == nil && event.Kind == pipeline.SoundRows {
			err = w.write(event.Rows, event.From, event.To, refuse)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
