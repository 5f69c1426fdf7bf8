package run

import (
	"context"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/snowflake"
	"copyinto/planner/value/rows"
)

// Relations finds what a query reads other than the catalog's tables and views.
func Relations(ctx context.Context, s *session.Session) query.Relations { return relations{ctx, s} }

type relations struct {
	ctx     context.Context
	session *session.Session
}

func (r relations) Named(request query.Request) (*rows.Source, error) {
	return r.session.Relation(r.ctx, request)
}

func (r relations) Files(sc *scope.Scope, ref *grammar.TableRef) (*plan.Relation, error) {
	if staged, ok := ref.Source.(*grammar.StagedFiles); ok {
		return snowflake.Planner{Scope: sc, Credentials: r.session.Credentials}.Relation(staged)
	}
	// A view's text has a scope of its own.
	defer func(own *scope.Scope) { r.session.Scope = own }(r.session.Scope)
	r.session.Scope = sc
	return OpenRowset(r.ctx, r.session, ref)
}
