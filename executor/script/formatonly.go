package script

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/query"
	"copyinto/planner/value/rows"
)

// onlyDescribed is the value of FMTONLY inside sp_describe_first_result_set, where no SET can turn it off.
const onlyDescribed = "DESCRIBED"

func (o *sessionOptions) isFormatOnly() bool {
	mode := o.s.Scope.Parameters["FMTONLY"]
	return mode == "ON" || mode == onlyDescribed
}

// formatOnly takes a statement under SET FMTONLY ON. A query gives its columns and no rows, every branch is taken
// once, and nothing is written. It leaves unhandled what only leads to more statements.
func (in *Interpreter) formatOnly(
	ctx context.Context, stmt grammar.Statement,
) (result *session.Result, handled bool, err error) {
	switch stmt := stmt.(type) {
	case *grammar.Block, *grammar.Use, *grammar.Unsupported:
		return nil, false, nil
	case *grammar.Declare, *grammar.Assign, *grammar.ExecText:
		return nil, has[*grammar.NextValue](stmt), nil
	case *grammar.SetOption:
		return nil, in.s.Scope.Parameters["FMTONLY"] == onlyDescribed, nil
	case *grammar.Exec:
		return nil, !in.runsStatements(stmt), nil
	case *grammar.If:
		for _, branch := range stmt.Branches {
			if err := in.body(ctx, branch.Body); err != nil {
				return nil, true, err
			}
		}
		return nil, true, in.body(ctx, stmt.Else)
	case *grammar.Loop:
		return nil, true, in.body(ctx, stmt.Body)
	case *grammar.Try:
		return nil, true, in.body(ctx, stmt.Body)
	case *grammar.Query:
		if query.Into(stmt) != nil || query.AssignedBy(stmt) != nil {
			return nil, true, nil
		}
		if err := in.s.Refresh(); err != nil {
			return nil, true, err
		}
		in.s.Stamp()
		columns, err := run.DescribeQuery(ctx, in.s, stmt)
		return session.Table(columns), true, err
	case *grammar.Insert, *grammar.Update, *grammar.Delete, *grammar.Merge:
		if showsOutput(stmt) {
			return nil, true, diag.NotSupported.New("describing an OUTPUT clause without running it")
		}
	}
	return nil, true, nil
}

func has[T grammar.Node](root grammar.Node) (found bool) {
	grammar.Walk(root, func(n grammar.Node) bool {
		_, is := n.(T)
		found = found || is
		return !found
	})
	return found
}

func showsOutput(stmt grammar.Statement) (shows bool) {
	grammar.Walk(stmt, func(n grammar.Node) bool {
		output, is := n.(*grammar.Output)
		shows = shows || is && output.Into == nil
		return !shows
	})
	return shows
}

// runsStatements reports whether a call is of anything but a system procedure that does its work itself.
func (in *Interpreter) runsStatements(stmt *grammar.Exec) bool {
	if stmt.Procedure.Variable != nil && in.resolveName(stmt.Procedure, in) != nil {
		return true // for its error
	}
	own, _ := in.routines.object(catalog.Procedure, stmt.Procedure)
	name := strings.ToLower(stmt.Procedure.Last().Text)
	return own != nil || name == "sp_executesql" ||
		!in.routines.isBuiltIn(stmt.Procedure) && !slices.Contains(ownProcedures, name)
}

// describeFirstResult is sp_describe_first_result_set.
func (in *Interpreter) describeFirstResult(ctx context.Context, stmt *grammar.Exec) (*session.Result, error) {
	texts, err := run.TextArguments(in.s, stmt, 1, "@tsql", "@params", "@browse_information_mode")
	if err != nil {
		return nil, err
	}
	parameters, err := grammar.ParseParameters(in.dialect(), texts[1])
	if err != nil {
		return nil, err
	}
	nulls := slices.Repeat([]*argument{{}}, len(parameters))
	var results collector
	collecting := context.WithValue(ctx, collectorKey{}, &results)
	f := &frame{source: &diag.Source{Name: dynamicSource, Text: texts[0]}}
	err = in.withParameters(collecting, f, parameters, nulls, func() error {
		in.s.Scope.Parameters["FMTONLY"] = onlyDescribed // until the frame ends
		return in.runSource(collecting)
	})
	if err != nil {
		return nil, err
	}
	var columns []rows.Column
	if len(results.sets) > 0 {
		columns = results.sets[0].columns
	}
	return run.ResultDescription(ctx, in.s, columns), nil
}
