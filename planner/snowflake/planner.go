// Package snowflake plans Snowflake's statements over staged files: COPY INTO in both
// directions, queries of files, file commands, and stages, file formats and pipes.
package snowflake

import (
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/plan/option"
	"copyinto/planner/scope"
)

// Planner plans within one session.
type Planner struct {
	Scope *scope.Scope
	// Credentials are the session's secrets, by the catalog ID of their stage.
	Credentials map[int64]map[string]string
}

// planning is the work on one statement. It goes on after a fault, so that Check can list them all.
type planning struct {
	Planner
	findings []*diag.Error
	// offline is set when there is no catalog and no variable to consult.
	offline bool
}

func (p *planning) fail(err error) {
	if err != nil {
		p.findings = append(p.findings, diag.From(err))
	}
}

func (p *planning) failAt(err error, at diag.Span) {
	if err != nil {
		p.fail(diag.From(err).At(at))
	}
}

// table returns nil when the table does not exist, or cannot be looked up.
func (p *planning) table(name *grammar.Name) *catalog.Table {
	if p.offline {
		return nil
	}
	table, err := p.Scope.Table(p.Scope.Parts(name)...)
	p.failAt(err, name.Span())
	return table
}

// err returns the first fault, which is all that running a statement reports.
func (p *planning) err() error {
	if len(p.findings) == 0 {
		return nil
	}
	return p.findings[0]
}

func (p *planning) warn(warning *diag.Error) {
	if !p.offline {
		p.Scope.Warn(warning)
	}
}

func apply[T any](p *planning, table *option.Table[T], target *T, settings []option.Setting) option.Result {
	result := table.Apply(target, settings)
	p.findings = append(p.findings, result.Findings...)
	return result
}
