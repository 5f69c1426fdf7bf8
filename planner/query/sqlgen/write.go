package sqlgen

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/planner/expr"
	"copyinto/planner/value"
)

const (
	// longestRepeated bounds the SQL of an argument that a template names twice, or nesting would double it at each
	// level.
	longestRepeated = 400
	// deepestNative keeps a long chain of operators within SQLite's depth limit of 1,000.
	deepestNative = 60
	// longestChain bounds a run of ANDs or ORs, each of which adds to that depth.
	longestChain = 32
	// longestList bounds a list of reals. They are written as arithmetic, which SQLite prepares in quadratic time.
	longestList = 200
	// mostArguments keeps a call within SQLite's limit of 1,000 arguments, and a run of operators within its depth.
	mostArguments = 400
)

// SQL writes e as one operand: it needs no parentheses around it.
func (p *Program) SQL(e expr.Expr) string { return p.write(p.precomputed([]expr.Expr{e})[0], 0) }

// List writes expressions with commas between them.
func (p *Program) List(list []expr.Expr) string {
	return strings.Join(p.writeAll(p.precomputed(list), 0), ", ")
}

func (p *Program) precomputed(list []expr.Expr) []expr.Expr {
	if p.Precompute == nil {
		return list
	}
	rewritten := make([]expr.Expr, len(list))
	for i, e := range list {
		rewritten[i] = expr.Rewrite(e, p.Precompute)
	}
	return rewritten
}

func (p *Program) writeAll(list []expr.Expr, depth int) []string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = p.write(e, depth)
	}
	return texts
}

// write keeps a COLLATE to the comparison that it is in. SQLite would carry it out through
// every operator and function, and so from a CASE's condition to whatever compares its result.
func (p *Program) write(e expr.Expr, depth int) string {
	sql := p.writeNode(e, depth)
	if kind := e.Type().Kind; (kind == value.Text || kind == value.Variant) && strings.Contains(sql, " COLLATE ") {
		return "(" + sql + " COLLATE BINARY)"
	}
	return sql
}

func (p *Program) writeNode(e expr.Expr, depth int) string {
	depth++
	if depth > deepestNative && expr.IsOperation(e) {
		return p.inGo(e)
	}
	switch e := e.(type) {
	case *expr.Const:
		return Literal(e.Value)
	case *expr.Call:
		if sql := p.compareProduct(e); sql != "" {
			return sql
		}
		return p.native(e, e.Func.Native, e.Func.AnyWidth, depth)
	case *expr.Cast:
		return p.writeCast(e, depth)
	case *expr.Case:
		return p.writeCase(e, depth)
	case *expr.Logic:
		return chain(p.writeAll(e.Args, depth), e.Or)
	case *expr.IsNull:
		if e.Not {
			return "(" + p.write(e.Arg, depth) + " IS NOT NULL)"
		}
		return "(" + p.write(e.Arg, depth) + " IS NULL)"
	case *expr.In:
		return p.writeIn(e, depth)
	}
	return e.(Leaf).fragment().SQL
}

func (p *Program) writeIn(e *expr.In, depth int) string {
	holds := func(class value.Class) bool {
		return slices.ContainsFunc(e.Values, func(v value.Value) bool { return v.Class() == class })
	}
	if len(e.Values) > longestList && holds(value.RealClass) {
		return p.inGo(e)
	}
	// A column of integers would have SQLite round a wide member.
	if e.Arg.Type().Kind.IsExact() && !IsWide(e.Arg) && holds(value.TextClass) {
		return p.inGo(e)
	}
	members := make([]string, len(e.Values))
	for i, v := range e.Values {
		members[i] = Literal(v)
	}
	return "(" + p.write(e.Arg, depth) + " IN (" + strings.Join(members, ", ") + "))"
}

func (p *Program) writeCast(e *expr.Cast, depth int) string {
	switch {
	case e.Caster.NoOp:
		return p.write(e.Arg, depth)
	case e.Caster.Native != "":
		return p.native(e, e.Caster.Native, false, depth)
	case e.Caster.Unchanged != "":
		return p.native(e, "CASE WHEN NOT ("+e.Caster.Unchanged+") THEN {go} ELSE {1} END", false, depth)
	}
	converted := convertedAtSource(e)
	switch {
	case converted == "":
		return p.inGo(e)
	case e.Try:
		return converted
	}
	// Only a row that reaches the cast may raise its failure.
	return "ifnull(" + converted + ", CASE WHEN " + p.write(e.Arg, depth) + " IS NOT NULL THEN " + p.inGo(e) + " END)"
}

// convertedAtSource returns the column that holds a cast's result, or "".
func convertedAtSource(e *expr.Cast) string {
	if leaf, ok := Bare(e.Arg).(Leaf); ok && leaf.fragment().Convert != nil {
		return leaf.fragment().Convert(e)
	}
	return ""
}

func (p *Program) writeCase(e *expr.Case, depth int) string {
	var sql strings.Builder
	sql.WriteString("CASE")
	for _, w := range e.Whens {
		sql.WriteString(" WHEN " + p.write(w.Condition, depth) + " THEN " + p.write(w.Result, depth))
	}
	return sql.String() + " ELSE " + p.write(e.Else, depth) + " END"
}

func chain(conditions []string, or bool) string {
	if len(conditions) > longestChain {
		half := len(conditions) / 2
		conditions = []string{chain(conditions[:half], or), chain(conditions[half:], or)}
	}
	if or {
		return "(" + strings.Join(conditions, " OR ") + ")"
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}

// native fills in e's template, or falls back on Go where there is none or it would not pay.
func (p *Program) native(e expr.Expr, template string, anyWidth bool, depth int) string {
	operands := expr.Operands(e)
	if template == "" || len(operands) > mostArguments {
		return p.inGo(e)
	}
	if anyWidth {
		operands = WithoutAffinity(operands)
	} else {
		template = guardWide(template, operands)
	}
	args := p.writeAll(operands, depth)
	for i, operand := range operands {
		if _, constant := operand.(*expr.Const); constant {
			continue
		}
		uses := strings.Count(template, placeholder(i)) + strings.Count(template, "{go}")
		if uses > 1 && (len(args[i]) > longestRepeated || IsCostly(operand)) {
			return p.inGo(e)
		}
	}
	return "(" + fill(template, args, func() string { return p.inGo(e) }) + ")"
}

// guardWide sends wide operands to Go. They are text, which SQLite sorts above every number.
func guardWide(template string, operands []expr.Expr) string {
	var tests []string
	for i, operand := range operands {
		if IsWide(operand) {
			tests = append(tests, placeholder(i)+" >= ''")
		}
	}
	if tests == nil {
		return template
	}
	return "CASE WHEN " + strings.Join(tests, " OR ") + " THEN {go} ELSE " + template + " END"
}

func placeholder(index int) string { return "{" + strconv.Itoa(index+1) + "}" }

// fill expands a template in one pass, so braces in an argument stay text.
func fill(template string, args []string, inGo func() string) string {
	pairs := make([]string, 0, 2*len(args)+2)
	for i, arg := range args {
		pairs = append(pairs, placeholder(i), arg)
	}
	if strings.Contains(template, "{go}") {
		pairs = append(pairs, "{go}", inGo())
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// inGo evaluates all of e in one call, since crossing into Go costs more than anything done there.
func (p *Program) inGo(e expr.Expr) string {
	tree, args := lift(e)
	p.Volatile = p.Volatile || expr.IsVolatile(tree)
	var compiled expr.Func // most calls guard a rare case and never run
	return p.callback(e.Type().Kind == value.Binary, func(row []value.Value) (value.Value, error) {
		if compiled == nil {
			compiled = expr.Compile(tree)
		}
		return compiled(row)
	}, args...)
}

// lift replaces e's leaves with slots, and returns the SQL that fills them.
func lift(e expr.Expr) (expr.Expr, []string) {
	var args []string
	tree := expr.Rewrite(e, func(node expr.Expr) expr.Expr {
		leaf, ok := node.(Leaf)
		if !ok {
			return nil
		}
		sql := leaf.fragment().SQL
		index := slices.Index(args, sql)
		if index < 0 {
			index, args = len(args), append(args, sql)
		}
		return &expr.Slot{T: node.Type(), Index: index}
	})
	return tree, args
}

// IsCostly reports whether the SQL of e should be evaluated no more often than it must be, as when it calls Go.
func IsCostly(e expr.Expr) bool {
	return expr.Any(e, func(node expr.Expr) bool {
		switch node := node.(type) {
		case Leaf:
			return node.fragment().Costly
		case *expr.Call:
			return node.Func.Native == "" || node.Func.Volatile
		case *expr.Cast:
			isNative := node.Caster.NoOp || node.Caster.Native != "" || node.Caster.Unchanged != ""
			return !isNative && convertedAtSource(node) == ""
		}
		return false
	})
}
