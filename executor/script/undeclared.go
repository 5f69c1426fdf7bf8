package script

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"copyinto/executor/run"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// deduction works out the types of a batch's undeclared parameters, from the columns and the types that they meet.
type deduction struct {
	in *Interpreter
	// declared and types are keyed as variables are.
	declared map[string]bool
	types    map[string]value.Type
	uses     []*grammar.Variable
	// inSight are the columns of the tables that the statement names.
	inSight []catalog.Column
	// arrayHazard is what FreeTDS would lose by sending the parameters as an array; nil for nothing.
	arrayHazard *diag.Error
}

// describeParameters is sp_describe_undeclared_parameters. A parameter that meets no type is nvarchar(4000).
func (in *Interpreter) describeParameters(ctx context.Context, stmt *grammar.Exec) (*session.Result, error) {
	texts, err := run.TextArguments(in.s, stmt, 1, "@tsql", "@params")
	if err != nil {
		return nil, err
	}
	declared, err := grammar.ParseParameters(in.dialect(), texts[1])
	if err != nil {
		return nil, atCall(err)
	}
	batch, err := grammar.Parse(in.dialect(), &diag.Source{Name: dynamicSource, Text: texts[0]})
	if err != nil {
		return nil, err
	}
	if err := in.s.Refresh(); err != nil {
		return nil, err
	}
	d := &deduction{in: in, declared: map[string]bool{}, types: map[string]value.Type{}}
	for _, p := range declared {
		d.declared[key(p.Name.Text)] = true
	}
	for _, stmt := range batch {
		d.inSight = nil
		grammar.Walk(stmt, d.noteNames)
		grammar.Walk(stmt, d.noteTypes)
	}
	parameters := d.parameters()
	in.ArrayHazard = d.arrayHazard
	return run.ParameterDescription(ctx, in.s, parameters), nil
}

// parameters lists each at its first use.
func (d *deduction) parameters() (found []rows.Column) {
	slices.SortFunc(d.uses, func(a, b *grammar.Variable) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
	for _, v := range d.uses {
		name := key(v.Name)
		if !d.declared[name] && !strings.HasPrefix(name, "@@") {
			d.declared[name] = true
			d.noteArrayHazard(name)
			found = append(found, rows.Column{Name: v.Name, Type: d.suggested(name)})
		}
	}
	return found
}

// freeTDSMarker starts the names that FreeTDS gives to a statement's ? marks.
const freeTDSMarker = "@PRM0"

// mostNational is the length of the longest nvarchar that is not (max).
const mostNational = 4000

var warnTimeInArray = &diag.Kind{
	Text: "with fast_executemany, FreeTDS drops a datetime's fractions of a second, and against the server " +
		"the whole time of day of a datetime, datetime2 or smalldatetime parameter",
}

func (d *deduction) noteArrayHazard(name string) {
	if t := d.types[name]; strings.HasPrefix(name, freeTDSMarker) && hasTimeOfDay(t) {
		d.arrayHazard = warnTimeInArray.New().WithHint("turn fast_executemany off, or use Microsoft's driver")
	}
}

func hasTimeOfDay(t value.Type) bool { return t.Kind.IsTemporal() && t.Kind != value.Date }

func (d *deduction) suggested(name string) value.Type {
	t := d.types[name]
	switch {
	case t.Kind == value.Unknown:
		return types.NVarchar(d.in.dialect(), mostNational)
	case strings.HasPrefix(name, freeTDSMarker) && !d.in.s.Scope.Settings.Exact:
		return d.forFreeTDS(t)
	}
	return t
}

// forFreeTDS steers FreeTDS 1.5 round its faults with arrays of parameters, most of which it does not report.
func (d *deduction) forFreeTDS(t value.Type) value.Type {
	switch {
	case t.Kind == value.Boolean || t == types.TinyInt: // it sends them in a type that only Sybase has
		return types.Int
	case hasTimeOfDay(t): // it drops the time of day
		return types.NVarchar(d.in.dialect(), mostNational)
	case t.Kind == value.Binary && t.Length == 0: // it cuts a (max) type at 8,000 bytes
		return types.Image
	case types.IsXML(t), t.Kind == value.Text && (t.Length == 0 || t.Length > mostNational):
		return types.NText
	case t.Kind == value.Text: // it empties a varchar with a character that the code page lacks
		return types.NVarchar(d.in.dialect(), t.Length)
	}
	return t
}

func (d *deduction) noteNames(n grammar.Node) bool {
	switch n := n.(type) {
	case *grammar.Declaration:
		d.declared[key(n.Name.Text)] = true
	case *grammar.Variable:
		d.uses = append(d.uses, n)
	case *grammar.ExecArg: // its name is the procedure's parameter
		grammar.Walk(n.Value, d.noteNames)
		return false
	case *grammar.Update:
		d.inSight = append(d.inSight, d.columnsOf(n.Table)...)
	case *grammar.Delete:
		d.inSight = append(d.inSight, d.columnsOf(n.Table)...)
	case *grammar.Merge:
		d.inSight = append(d.inSight, d.columnsOf(n.Table)...)
	case *grammar.TableRef:
		if name, isNamed := n.Source.(*grammar.Name); isNamed {
			d.inSight = append(d.inSight, d.columnsOf(name)...)
		}
	}
	return true
}

// columnsOf gives none for a name that is unknown. The statement itself will say so.
func (d *deduction) columnsOf(name *grammar.Name) []catalog.Column {
	table, view, _ := d.in.s.Scope.Relation(d.in.s.Scope.Parts(name)...)
	switch {
	case table != nil:
		return table.Columns
	case view != nil:
		return view.Columns
	}
	return nil
}

func (d *deduction) noteTypes(n grammar.Node) bool {
	switch n := n.(type) {
	case *grammar.Insert:
		d.noteInsert(n)
	case *grammar.Exec:
		d.noteCall(n)
	case *grammar.Assignment:
		if n.Column != nil {
			d.meets(n.Value, typeIn(d.inSight, n.Column.Last()))
		}
	case *grammar.MergeClause:
		for i := range min(len(n.Columns), len(n.Values)) {
			d.meets(n.Values[i], typeIn(d.inSight, n.Columns[i].Last()))
		}
	case *grammar.Binary:
		d.beside(n.Left, n.Right)
		d.beside(n.Right, n.Left)
	case *grammar.Between:
		d.beside(n.X, n.Low, n.High)
	case *grammar.In:
		d.beside(n.X, n.List...)
	case *grammar.Cast:
		t, _ := d.in.s.Scope.ResolveType(n.Type, "")
		if t.Kind != value.Text && n.Style == nil && !n.Try {
			d.meets(n.X, t)
		}
	}
	return true
}

func (d *deduction) noteInsert(stmt *grammar.Insert) {
	if stmt.Values == nil {
		return
	}
	columns := d.columnsOf(stmt.Table)
	var wanted []value.Type
	for _, name := range stmt.Columns {
		wanted = append(wanted, typeIn(columns, name))
	}
	for _, c := range columns {
		if stmt.Columns == nil && c.Identity == nil && !c.IsDerived() {
			wanted = append(wanted, c.Type)
		}
	}
	for _, row := range stmt.Values.Rows {
		for i := range min(len(row), len(wanted)) {
			d.meets(row[i], wanted[i])
		}
	}
}

func (d *deduction) noteCall(stmt *grammar.Exec) {
	if stmt.Status != nil {
		d.meets(stmt.Status, types.Int)
	}
	object, _ := d.in.routines.object(catalog.Procedure, stmt.Procedure)
	if object == nil {
		return
	}
	args := make([]argument, len(stmt.Args))
	for i, arg := range stmt.Args {
		if arg.Name != nil {
			args[i].name = arg.Name.Name
		}
	}
	r, err := d.in.routines.overloadFor(object, args)
	if err != nil {
		return
	}
	parameters := r.statement.(*grammar.CreateProcedure).Parameters
	places, _ := placesOf("", parameters, args)
	for i, place := range places {
		if t, err := d.in.s.Scope.ResolveType(parameters[i].Type, ""); err == nil && place >= 0 {
			d.meets(stmt.Args[place].Value, t)
		}
	}
}

func typeIn(columns []catalog.Column, name grammar.Ident) value.Type {
	isNamed := func(c catalog.Column) bool { return strings.EqualFold(c.Name, name.Text) }
	if i := slices.IndexFunc(columns, isNamed); i >= 0 {
		return columns[i].Type
	}
	return value.Type{}
}

// beside gives parameters the type of a column that they are compared or combined with.
func (d *deduction) beside(x grammar.Expr, others ...grammar.Expr) {
	if column, isColumn := x.(*grammar.ColumnRef); isColumn {
		for _, other := range others {
			d.meets(other, typeIn(d.inSight, column.Name.Last()))
		}
	}
}

// meets keeps the first type that a parameter meets.
func (d *deduction) meets(x grammar.Expr, t value.Type) {
	if v, isVariable := x.(*grammar.Variable); isVariable {
		d.types[key(v.Name)] = cmp.Or(d.types[key(v.Name)], t)
	}
}
