package parquetfile

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/format/record"
	"copyinto/planner/plan"
	"copyinto/planner/value/infer"
	"copyinto/planner/value/rows"
)

// footers gathers the columns that files declare.
type footers struct {
	load     *plan.Load
	headings []record.Heading
}

// NewSchema starts a schema for files that will be read under a load's format and settings.
func NewSchema(p *plan.Load) record.Schema { return &footers{load: p} }

// Observe widens a column that an earlier file has too, in whatever letter case.
func (s *footers) Observe(ctx context.Context, stored *files.File, _ int64) (int64, error) {
	f, err := open(ctx, stored)
	if err != nil {
		return 0, err
	}
	d, known := s.load.Settings.Dialect, len(s.headings)
	for _, n := range f.root.children {
		t := n.sqlType(s.load.Format.Parquet, d)
		if i := headingOf(s.headings[:known], n, f.root.children); i >= 0 {
			h := &s.headings[i]
			h.Type, h.Nullable = infer.Common(d, h.Type, t), h.Nullable || n.optional
		} else {
			column := rows.Column{Name: n.name, Type: t}
			s.headings = append(s.headings, record.Heading{Column: column, Nullable: n.optional})
		}
	}
	return f.parquet.NumRows(), f.source.Close()
}

// headingOf finds a column's heading, or -1.
// Letter case counts only where a file has names that differ in nothing else.
func headingOf(headings []record.Heading, n *node, siblings []*node) int {
	exact := slices.IndexFunc(headings, func(h record.Heading) bool { return h.Name == n.name })
	differsInCase := func(other *node) bool { return other != n && strings.EqualFold(other.name, n.name) }
	if exact >= 0 || slices.ContainsFunc(siblings, differsInCase) {
		return exact
	}
	return slices.IndexFunc(headings, func(h record.Heading) bool { return strings.EqualFold(h.Name, n.name) })
}

func (s *footers) Headings() []record.Heading { return s.headings }

// Natural reads a file as tools other than Snowflake do.
func Natural(f *plan.Format, _ []byte) { f.Parquet.Natural = true }
