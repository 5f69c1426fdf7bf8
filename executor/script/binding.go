package script

import (
	"context"
	"slices"
	"strconv"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/noeffect"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value/rows"
)

// Binding is a value that a client sends beside a statement. Run leaves in it what the statement has assigned to it.
type Binding struct {
	// Name is as the statement writes it, such as "@id". With none, the nth binding is :n, and the nth ?.
	Name string
	scope.Datum
}

// bind gives a frame a client's values, in a scope around its own, until unbind is called.
func (f *frame) bind(bindings []Binding) {
	bound := variables{}
	for i, binding := range bindings {
		bound[binding.key(i)] = &variable{Datum: binding.Datum}
	}
	if len(f.scopes) == 0 {
		f.scopes = []variables{nil}
	}
	f.scopes, f.isBound = slices.Insert(f.scopes, 0, bound), true
}

func (b *Binding) key(index int) string {
	if b.Name == "" {
		return strconv.Itoa(index + 1)
	}
	return key(b.Name)
}

func (f *frame) unbind(bindings []Binding) {
	if !f.isBound {
		return
	}
	for i := range bindings {
		bindings[i].Datum = f.scopes[0][bindings[i].key(i)].Datum
	}
	f.scopes, f.isBound = f.scopes[1:], false
}

// Describe gives the columns of a source's first query, which only declarations may precede. It runs nothing.
func (in *Interpreter) Describe(ctx context.Context, source *diag.Source, bindings []Binding) ([]rows.Column, error) {
	in.watched.client = session.Silence{}
	defer in.s.DB.StopWaitingOn(ctx)()
	if err := in.options.inheritParameters(); err != nil {
		return nil, err
	}
	if err := in.s.Refresh(); err != nil {
		return nil, err
	}
	in.s.Scope.Now = in.s.Clock()
	f := &frame{source: source}
	f.bind(bindings)
	var columns []rows.Column
	err := in.within(ctx, f, func() (err error) {
		columns, err = in.describeSource(ctx)
		if err != nil {
			return in.frame.locate(new(*diag.From(err)))
		}
		return nil
	})
	return columns, err
}

func (in *Interpreter) describeSource(ctx context.Context) ([]rows.Column, error) {
	list, err := in.compile(ctx)
	if err != nil {
		return nil, err
	}
	numberPlaceholders(list)
	for _, stmt := range list {
		if _, declares := stmt.(*grammar.Declare); declares {
			continue // compile has made its variables
		}
		q, isQuery := stmt.(*grammar.Query)
		if !isQuery || query.Into(q) != nil || query.AssignedBy(q) != nil {
			break
		}
		in.frame.statement = q
		if err := noeffect.Check(in.dialect(), q); err != nil {
			return nil, err
		}
		if err := in.resolveNames(q); err != nil {
			return nil, err
		}
		return run.DescribeQuery(ctx, in.s, q)
	}
	return nil, session.ErrUnknowable.New()
}
