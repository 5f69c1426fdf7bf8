package run

import (
	"copyinto/executor/load"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
)

// rewrittenShare is one in how many of a table's rows must change for a new table to be the quicker way.
const rewrittenShare = 4

// rewrite makes the change by loading a new table in the place of the old, if it can and that pays.
// It reports false, with nothing changed, after a failure too: the usual way then finds the right error, if any.
func (c *change) rewrite() (bool, error) {
	r := c.AsRewrite(c.Scope)
	if r == nil {
		return false, nil
	}
	matches, err := c.countForRewrite(r)
	if err == nil && matches > 0 {
		err = c.DB.Rebuild(c.ctx, c.Table.Clone(), func(old, fresh *catalog.Table) error {
			r.Rows.Table, r.Load.Target = old, fresh
			rows, err := load.OpenScan(c.ctx, c.Session, r.Rows)
			if err == nil {
				_, err = c.load(r.Load, rows, nil)
			}
			return err
		})
	}
	if err != nil && (c.ctx.Err() != nil || c.DB.HasFailed()) {
		return false, err
	}
	if err == nil {
		c.done[dml.Updating] = matches
	}
	return err == nil && matches > 0, nil
}

// countForRewrite counts the rows that change, or gives 0 if there should be no rewrite.
func (c *change) countForRewrite(r *dml.Rewrite) (int64, error) {
	if alone, err := c.DB.StandsAlone(c.Table); !alone {
		return 0, err
	}
	most, err := c.DB.MostRows(c.Table)
	if err != nil {
		return 0, err
	}
	matches, err := load.Count(c.ctx, c.Session, r.Matches)
	if matches < most/rewrittenShare {
		return 0, err
	}
	return matches, err
}
