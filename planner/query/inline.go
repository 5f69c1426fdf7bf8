package query

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/query/sqlgen"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// A function in SQL is bound anew at each call, as a view is, with its parameters standing for the call's arguments.

var (
	errCycle = &diag.Kind{
		Text:      "the function {1} calls itself",
		Snowflake: diag.Snowflake{Text: "Detected a cycle in SQL UDF: {1}"},
	}
	// errReturnType takes the declared type, the body's, and for a table function the words that name the column.
	errReturnType = &diag.Kind{Snowflake: diag.Snowflake{
		Code: 90207, State: "42601",
		Text: "Declared return type '{1}'{3} is incompatible with actual return type '{2}'",
	}}
	errReturnWidth = &diag.Kind{Snowflake: diag.Snowflake{
		Text: "Mismatch between declared return signature column count ({1}) and actual column count ({2})",
	}}
)

// inFunction has bind work in a block that sees a function's schema and its parameters, and nothing of its caller.
func inFunction[T any](b *Block, f *catalog.Object, args []expr.Expr, bind func(*Block) (T, error)) (T, error) {
	var none T
	if slices.Contains(b.inlining, f) {
		return none, errCycle.New(f.Name.Object)
	}
	leave, err := b.descend()
	if err != nil {
		return none, err
	}
	defer leave()
	if err := b.grow(len(f.SQL)); err != nil {
		return none, err
	}
	body := b.block(inlineScope(b.scope, f))
	for i, arg := range args {
		body.locals = append(body.locals, local{strings.ToUpper(f.Routine.Parameters[i].Name), arg})
	}
	b.inlining = append(b.inlining, f)
	bound, err := bind(body)
	b.inlining = b.inlining[:len(b.inlining)-1]
	if err != nil && f != b.defining {
		e := diag.From(elsewhere(err))
		if len(e.Notes) == 0 {
			e.Notes = []string{"in the function " + b.scope.Spell(f.Name)}
		}
		return none, e
	}
	return bound, err
}

func inlineScope(caller *scope.Scope, f *catalog.Object) *scope.Scope {
	if f.Routine.Form != "" {
		return InFunction(caller, f, &scope.FunctionBody{IsCompiled: caller.IsInCompiledFunction()})
	}
	sc := *within(caller, f.Dialect, f.Name)
	sc.Source, sc.Excuse = &diag.Source{Text: framed(f.SQL)}, nil
	return &sc
}

// framed is a body as the server reads it: in parentheses, where a query and an expression may both stand.
func framed(body string) string { return "(" + body + "\n)" }

func parseBody(f *catalog.Object) (grammar.Expr, error) {
	if f.Routine.Language != catalog.SQL {
		return nil, diag.NotSupported.New("calling a function in " + f.Routine.Language)
	}
	body, err := parseStored(f.Dialect, framed(f.SQL))
	if err != nil || !grammar.Mentions(f.SQL, "IDENTIFIER", "TABLE") {
		return body, err
	}
	grammar.Walk(body, func(n grammar.Node) bool {
		if name, ok := n.(*grammar.Name); ok && name.Variable != nil {
			err = diag.NotSupported.New("a name from a variable, in a function,").At(name.Span())
		}
		return err == nil
	})
	return body, err
}

// loneItem unwraps SELECT x, which needs no query and so may stand in a COPY or a default.
func (nm namer) loneItem(body grammar.Expr) grammar.Expr {
	sub, ok := body.(*grammar.Subquery)
	if !ok {
		return body
	}
	q := sub.Query
	s, ok := q.Body.(*grammar.Select)
	if !ok || len(s.Items) != 1 || s.From != nil || q.With != nil || q.Limit != nil || q.Fetch != nil {
		return body
	}
	isPlain := q.Offset == nil && s.Top == nil && s.Where == nil && s.Having == nil && s.Qualify == nil
	grammar.Walk(s.Items[0].X, func(n grammar.Node) bool {
		if call, ok := n.(*grammar.Call); ok && function.IsAggregate(nm.dialect(), call.Name) {
			isPlain = false
		}
		_, isQuery := n.(*grammar.Query)
		return isPlain && !isQuery
	})
	if !isPlain {
		return body
	}
	return s.Items[0].X
}

// userCall binds a call of one of the user's scalar functions.
func (b exprBinder) userCall(e *grammar.Call, overloads []*catalog.Object) (expr.Expr, error) {
	if e.Over != nil || e.Distinct || e.WithinGroup != nil {
		return nil, errMisplaced.New("the scalar function " + e.Name)
	}
	if overloads[0].Routine.Form != "" {
		return b.scalarRoutine(e, overloads[0])
	}
	f, args, err := b.resolveCall(e, overloads, b.bind)
	if err != nil {
		return nil, err
	}
	if f.Routine.Language == catalog.JavaScript {
		return b.scriptCall(f, args)
	}
	if f.Routine.Language == catalog.SQL && !f.Routine.Secure && !slices.Contains(b.inlined, f) {
		b.inlined = append(b.inlined, f)
	}
	body, err := b.inline(f, args, func(args []expr.Expr) (expr.Expr, bool, error) { return b.scalarBody(f, args) })
	if err != nil {
		return nil, err
	}
	return b.asDeclared(body, f.Routine.Returns)
}

// bodyBinder binds a scalar function's body for some arguments.
type bodyBinder func(args []expr.Expr) (bound expr.Expr, holdsQuery bool, err error)

// inline puts a scalar function's body in the place of its call.
func (b *Block) inline(f *catalog.Object, args []expr.Expr, bind bodyBinder) (expr.Expr, error) {
	body, holdsQuery, err := bind(args)
	switch {
	case err != nil:
		return nil, err
	case holdsQuery:
		return b.inlineQuery(args, body, bind)
	// Outside a query there is no SQLite to be spared a call.
	case b.relations == nil || repeatsWork(body, args):
		return b.asCall(f, args, body), nil
	}
	return body, nil
}

func (b *Block) scalarBody(f *catalog.Object, args []expr.Expr) (bound expr.Expr, holdsQuery bool, err error) {
	bound, err = inFunction(b, f, args, func(body *Block) (expr.Expr, error) {
		written, err := parseBody(f)
		if err != nil {
			return nil, err
		}
		e, err := body.ownRow(body.loneItem(written), body.exprs().bind)
		holdsQuery = err == nil && body.holdsQuery(e)
		return e, err
	})
	return bound, holdsQuery, err
}

// repeatsWork reports whether a body names twice an argument that is more than a column or a constant.
func repeatsWork(body expr.Expr, args []expr.Expr) bool {
	return slices.ContainsFunc(args, func(arg expr.Expr) bool {
		if _, isQuery := arg.(*subquery); !isQuery && !expr.IsOperation(arg) {
			return false
		}
		uses := 0
		return expr.Any(body, func(node expr.Expr) bool {
			if node == arg {
				uses++
			}
			return uses > 1
		})
	})
}

// asCall makes a body a function of its own, whose arguments are evaluated once.
func (ty typer) asCall(f *catalog.Object, args []expr.Expr, body expr.Expr) expr.Expr {
	tree, captured := ty.closeOver(body, args)
	args = slices.Concat(args, captured)
	bound := &function.Bound{
		Name: f.Name.Object, Result: body.Type(), Eval: expr.Compile(tree),
		TakesNulls: true, Volatile: expr.IsVolatile(tree), Reads: expr.Reads(tree), InCopy: true,
	}
	return expr.Fold(&expr.Call{Func: bound, Args: args, Body: tree})
}

// inlineQuery finishes a body that holds a query, in whose SQL the arguments are written out.
func (b *Block) inlineQuery(args []expr.Expr, body expr.Expr, bind bodyBinder) (expr.Expr, error) {
	if perRow(&expr.Logic{Args: args}) != nil {
		const gap = "an aggregate or a window function as an argument of a function with a query"
		return nil, diag.NotSupported.New(gap).
			WithHint("compute it in a subquery, and use its column")
	}
	held, from := b.holdVolatile(args)
	if from == "" {
		return body, nil
	}
	body, _, err := bind(held)
	if err != nil {
		return nil, err
	}
	sql := "(SELECT " + b.Program.SQL(body) + from + ")"
	return &subquery{Fragment: sqlgen.Fragment{T: body.Type(), SQL: sql, Wide: true, Costly: true}, reads: args}, nil
}

// holdVolatile puts the arguments that may differ between two evaluations in a table of one row. It returns the
// arguments as they are then read, and the FROM clause, which is "" where none is volatile.
func (b *Block) holdVolatile(args []expr.Expr) (held []expr.Expr, from string) {
	if !slices.ContainsFunc(args, expr.IsVolatile) {
		return args, ""
	}
	alias, row := b.name("_t"), &layer{planner: b.planner}
	held = slices.Clone(args)
	for i, arg := range args {
		if expr.IsVolatile(arg) {
			name := b.Program.SQL(row.column(arg))
			held[i] = &sqlgen.Fragment{T: arg.Type(), SQL: alias + "." + name, Wide: true}
		}
	}
	// SQLite runs a subquery again only for a row that it reads.
	for _, it := range b.items {
		if len(it.columns) > 0 {
			row.column(it.columns[0].read())
		}
	}
	return held, " FROM (" + row.sql(nil) + unflattened + ") AS " + alias
}

// userTable reads one of the user's table functions.
func (b tableBinder) userTable(call *grammar.Call, overloads []*catalog.Object) (*item, error) {
	if overloads[0].Routine.Form != "" {
		return b.tableRoutine(call, overloads[0])
	}
	f, args, err := b.resolveCall(call, overloads, b.Value)
	if err != nil {
		return nil, err
	}
	if f.Routine.Language == catalog.JavaScript {
		return b.scriptTable(f, args, call.Over)
	}
	if call.Over != nil && f.Routine.Language == catalog.SQL {
		return nil, errMisplaced.New("OVER, after a table function in SQL,")
	}
	return b.inlineTable(args, func(args []expr.Expr) (*relation, error) {
		r, err := b.tableBody(f, args)
		if err != nil {
			return nil, err
		}
		return b.declaredColumns(f, r)
	})
}

// inlineTable puts a table function's query in the place of its call.
func (b tableBinder) inlineTable(args []expr.Expr, bind func(args []expr.Expr) (*relation, error)) (*item, error) {
	held, from := b.holdVolatile(args)
	r, err := bind(held)
	if err != nil {
		return nil, err
	}
	if from == "" && !slices.ContainsFunc(references(&expr.Logic{Args: args}), b.owns) {
		return b.derived(r), nil
	}
	return b.correlated(r, from), nil
}

func (b *Block) tableBody(f *catalog.Object, args []expr.Expr) (*relation, error) {
	return inFunction(b, f, args, func(body *Block) (*relation, error) {
		written, err := parseBody(f)
		if err != nil {
			return nil, err
		}
		sub, ok := written.(*grammar.Subquery)
		if !ok {
			return nil, errUsage.New("a table function", "a query as its body")
		}
		r, err := body.query(sub.Query, nil)
		if err == nil && len(r.outputs) != len(f.Routine.Columns) {
			err = errReturnWidth.New(strconv.Itoa(len(f.Routine.Columns)), strconv.Itoa(len(r.outputs)))
		}
		return r, err
	})
}

// declaredColumns gives a table function's rows the names that it declares, and its numbers their scales.
func (b *Block) declaredColumns(f *catalog.Object, r *relation) (*relation, error) {
	declared := &relation{}
	terms := make([]string, len(f.Routine.Columns))
	for i, c := range f.Routine.Columns {
		e, err := b.asDeclared(r.outputs[i].result(), c.Type)
		if err == nil && c.Type.Kind.IsExact() {
			e, err = implicit(b.scope, e, c.Type)
		}
		if err != nil {
			return nil, err
		}
		o := &column{name: c.Name, maker: f.Dialect, value: e, alias: b.name("_c")}
		declared.outputs, terms[i] = append(declared.outputs, o), b.Program.SQL(e)+" AS "+o.alias
	}
	declared.sql = "SELECT " + strings.Join(terms, ", ") + " FROM (" + r.fenced() + ")"
	return declared, nil
}

// CheckFunction binds the body of a function in SQL, which is in the catalog, for any arguments.
// An error's span counts from one byte before the body.
func CheckFunction(sc *scope.Scope, relations Relations, f *catalog.Object) error {
	b := newBlock(sc, relations)
	b.defining = f
	args := make([]expr.Expr, len(f.Routine.Parameters))
	for i, p := range f.Routine.Parameters {
		args[i] = &sqlgen.Fragment{T: p.Type, SQL: "NULL"}
	}
	err := b.checkResult(f, args)
	if NeedsValues(err) {
		return nil // a call may give it a constant
	}
	return err
}

func (b *Block) checkResult(f *catalog.Object, args []expr.Expr) error {
	if f.Routine.Columns == nil {
		body, _, err := b.scalarBody(f, args)
		if err != nil {
			return err
		}
		return checkReturned(f.Routine.Returns, body.Type(), "")
	}
	r, err := b.tableBody(f, args)
	for i := 0; err == nil && i < len(f.Routine.Columns); i++ {
		declared := f.Routine.Columns[i]
		err = checkReturned(declared.Type, r.outputs[i].value.Type(), " for column '"+declared.Name+"'")
	}
	return err
}

func checkReturned(declared, actual value.Type, column string) error {
	if actual.Kind == declared.Kind || actual.Kind == value.Unknown {
		return nil
	}
	return errReturnType.New(types.Spell(declared), types.Spell(actual), column).
		WithHint("cast the result, as in (...)::" + declared.Name)
}
