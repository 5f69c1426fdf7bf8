package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/planner/catalog"
	"copyinto/planner/dml"
	"copyinto/planner/value/rows"
)

func (w *writer) multiInsert(p *dml.MultiInsert) (_ *session.Result, err error) {
	consume(w.Session, p.Source)
	source, err := w.spool(p.Source)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, source.Release()) }()
	var tables []int64
	var counts []session.RowCount
	var total int64
	for _, route := range p.Routes {
		t := w.Scope.Catalog.Tables[route.Insert.Load.Target.ID] // an earlier route may have changed its description
		if !slices.Contains(tables, t.ID) {
			tables, counts = append(tables, t.ID), append(counts, insertedInto(t))
			route.Insert.Overwrite = p.Overwrite
		}
		sql := pickedSQL(source.SQL(), p.Width, route.Choices)
		route.Rows.Open = func(ctx context.Context) (rows.Cursor, error) { return w.DB.Query(ctx, sql) }
		route.Insert.Load.Target = t
		n, err := w.insert(route.Insert)
		if err != nil {
			return nil, err
		}
		counts[slices.Index(tables, t.ID)].Rows += n
		total += n
	}
	return w.reply(total, nil, counts...)
}

func insertedInto(t *catalog.Table) session.RowCount {
	return session.RowCount{Name: countNames[dml.Inserting] + " into " + t.Name.Object}
}

// pickedSQL reads the first columns of the spooled rows that a route takes.
func pickedSQL(spooled string, width int, choices map[int]int) string {
	columns, conditions := make([]string, width), []string{"TRUE"}
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d", i+1)
	}
	for column, choice := range choices {
		conditions = append(conditions, fmt.Sprintf("c%d = %d", column+1, choice))
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM " + spooled + " WHERE " + strings.Join(conditions, " AND ")
}
