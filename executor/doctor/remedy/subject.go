// Package remedy writes the statements that would load a file as a reading says, in the vendor's own SQL.
//
// It offers forms, from the plainest to the most general, and for each the values that every option could take.
// It proves nothing: the doctor tries what it writes.
package remedy

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/doctor/reading"
	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// Subject is a load statement under examination.
type Subject struct {
	Text  string
	Stmt  grammar.Statement
	Plan  *plan.Load
	Scope *scope.Scope
	// InPipe is set when the statement must stay one COPY.
	InPipe bool
	// IsKept is set when the fix will be written into a script, and so must suit later files of other lengths.
	IsKept bool
	// StagingSuffix tells its staging table from those of other statements.
	StagingSuffix string

	Want reading.Want
	// Outputs are the columns whose values the files decide.
	Outputs []Output

	// columns has the plan's column for each wanted one, or -1 where it only feeds an expression of the user's.
	columns []int
	// operands has the wanted column for each of the plan's fields that such an expression reads.
	operands map[int]int
	slots    []value.Value
}

// Output is a column of the plan. It takes a wanted column as it is, unless it has an expression.
type Output struct {
	Column, Wanted int
	compute        expr.Func
}

// NewSubject works out what a planned statement wants of its files.
func NewSubject(text string, stmt grammar.Statement, p *plan.Load, sc *scope.Scope) *Subject {
	s := &Subject{Text: text, Stmt: stmt, Plan: p, Scope: sc, operands: map[int]int{}}
	s.slots = make([]value.Value, len(p.Fields))
	s.Want = reading.Want{
		Format: p.Format, Settings: p.Settings, Rules: p.Rules, Placed: s.picksFields(),
		TakesShortRows: s.option("ERROR_ON_COLUMN_COUNT_MISMATCH") == "FALSE",
		StatesOrder: p.Settings.DateFormat+p.Settings.TimestampFormat != "" || s.IsWritten("DATEFORMAT") ||
			p.Settings.DateOrder != "" && p.Settings.DateOrder != "mdy",
		MayAlter: p.Target != nil && !p.Target.Adopted,
	}
	for _, column := range s.inOrderOfFields() {
		s.want(column)
	}
	if identity := s.unkeptIdentity(); identity >= 0 {
		s.wantIdentity(identity)
	}
	return s
}

func (s *Subject) findOption(name string) plan.Option {
	if i := slices.IndexFunc(s.Plan.Options, func(o plan.Option) bool { return o.Name == name }); i >= 0 {
		return s.Plan.Options[i]
	}
	return plan.Option{}
}

func (s *Subject) option(name string) string { return s.findOption(name).Value }

// IsWritten reports whether the statement, or a format that it uses, sets an option.
func (s *Subject) IsWritten(name string) bool { return s.findOption(name).Written }

func (s *Subject) picksFields() bool {
	switch stmt := s.Stmt.(type) {
	case *grammar.CopyInto:
		return stmt.Query != nil
	case *grammar.CreateObject:
		return false
	case *grammar.FabricCopy:
		return slices.ContainsFunc(stmt.Columns, func(c *grammar.CopyColumn) bool { return c.Field != "" })
	case *grammar.BulkInsert:
		return s.IsWritten("FORMATFILE") && s.Plan.Format.Delimited.Layout == nil
	}
	schema := rowsetIn(s.Stmt).Schema
	return schema == nil || slices.ContainsFunc(schema, func(c *grammar.SchemaColumn) bool { return c.Ordinal != "" })
}

// fieldsOf lists the plan's fields that an expression reads.
func fieldsOf(e expr.Expr) (fields []int) {
	if e == nil {
		return nil
	}
	expr.Walk(e, func(node expr.Expr) {
		if slot, ok := node.(*expr.Slot); ok {
			fields = append(fields, slot.Index)
		}
	})
	return fields
}

// inOrderOfFields lists the columns that take values from the records alone.
func (s *Subject) inOrderOfFields() (columns []int) {
	p := s.Plan
	isMetadata := func(field int) bool { return p.Fields[field].Metadata != plan.NoMetadata }
	for i, c := range p.Columns {
		if fields := fieldsOf(c.Value); fields != nil && !slices.ContainsFunc(fields, isMetadata) {
			columns = append(columns, i)
		}
	}
	position := func(column int) int { return p.Fields[fieldsOf(p.Columns[column].Value)[0]].Position }
	slices.SortStableFunc(columns, func(a, b int) int { return position(a) - position(b) })
	return columns
}

func (s *Subject) want(column int) {
	p := s.Plan
	c := reading.Column{Name: p.Columns[column].Name, Type: p.Columns[column].Type}
	field := conversionOf(p.Columns[column].Value, &c)
	if field < 0 {
		s.wantOperands(column)
		return
	}
	c.Source = p.Fields[field]
	isKnown := true
	if p.Target != nil {
		stored := &p.Target.Columns[column]
		c.NotNull, c.Optional = stored.NotNull, stored.Identity != nil
		c.WhenNull, isKnown = s.defaultOf(column)
		c.NotNull = c.NotNull && isKnown
	}
	if c.Type.Kind == value.Text && p.Policy.Truncate {
		c.Type.Length, isKnown = 0, false
	}
	if isKnown {
		s.Outputs = append(s.Outputs, Output{Column: column, Wanted: len(s.columns)})
	}
	s.Want.Columns, s.columns = append(s.Want.Columns, c), append(s.columns, column)
}

// conversionOf gives the field that an expression only converts to a column's type, and notes how; else -1.
func conversionOf(e expr.Expr, c *reading.Column) int {
	for {
		if slot, ok := e.(*expr.Slot); ok && (slot.T == c.Type || isUntyped(slot.T, c.Type)) {
			return slot.Index
		}
		if t := e.Type(); t != c.Type && !isUntyped(t, c.Type) {
			return -1
		}
		switch node := e.(type) {
		case *expr.Cast:
			e, c.Lenient = node.Arg, c.Lenient || node.Try
		case *expr.Call:
			name, isTried := strings.CutPrefix(node.Func.Name, "TRY_")
			if !strings.HasPrefix(name, "TO_") || !c.Type.Kind.IsTemporal() || len(node.Args) > 2 {
				return -1
			}
			if model, ok := node.Args[len(node.Args)-1].(*expr.Const); ok && model.T.Kind == value.Text {
				c.Model = model.Value.Text()
			} else if len(node.Args) > 1 {
				return -1
			}
			e, c.Lenient = node.Args[0], c.Lenient || isTried
		default:
			return -1
		}
	}
}

// isUntyped reports whether a value that passes through t reaches a column as it would straight from the file.
func isUntyped(t, column value.Type) bool {
	return t.Kind == value.Text && (t.Length == 0 || t.Length >= 1<<24 || column.Kind == value.Text) ||
		t.Kind == column.Kind && t.Scale >= column.Scale
}

// wantOperands wants the fields that an expression of the user's reads, as that takes them.
func (s *Subject) wantOperands(column int) {
	p, e := s.Plan, s.Plan.Columns[column].Value
	for _, field := range fieldsOf(e) {
		if _, known := s.operands[field]; !known {
			s.operands[field] = len(s.columns)
			operand := reading.Column{Name: p.Columns[column].Name, Type: p.Fields[field].Type, Source: p.Fields[field]}
			operand.IsOperand = true
			s.Want.Columns, s.columns = append(s.Want.Columns, operand), append(s.columns, -1)
		}
	}
	if !expr.IsVolatile(e) {
		s.Outputs = append(s.Outputs, Output{Column: column, Wanted: -1, compute: expr.Compile(e)})
	}
}

// defaultOf gives what a column takes for NULL, if that is always the same.
func (s *Subject) defaultOf(column int) (v value.Value, isKnown bool) {
	p, c := s.Plan, &s.Plan.Columns[column]
	if !c.DefaultWhenNull {
		return value.Null, true
	}
	e, err := c.Default, error(nil)
	if e == nil {
		e, err = query.Default(s.Scope, p.Target, &p.Target.Columns[column])
	}
	if err != nil {
		return value.Null, false
	}
	constant, isConstant := expr.Fold(e).(*expr.Const)
	if !isConstant {
		return value.Null, false
	}
	return constant.As(c.Type, assigning, p.Settings)
}

// unkeptIdentity is the column for which BULK INSERT reads a field and then drops it, or -1.
func (s *Subject) unkeptIdentity() int {
	p := s.Plan
	if p.Statement != plan.BulkInsert || p.Target.IdentityColumn() < 0 ||
		p.Columns[p.Target.IdentityColumn()].Value != nil {
		return -1
	}
	name := p.Columns[p.Target.IdentityColumn()].Name
	return slices.IndexFunc(p.Fields, func(f plan.Field) bool { return f.Label == name })
}

func (s *Subject) wantIdentity(field int) {
	source := s.Plan.Fields[field]
	isLater := func(c reading.Column) bool { return c.Source.Position > source.Position }
	at := slices.IndexFunc(s.Want.Columns, isLater)
	if at < 0 {
		at = len(s.Want.Columns)
	}
	identity := reading.Column{Name: source.Label, Type: source.Type, Source: source, Optional: true}
	s.Want.Columns = slices.Insert(s.Want.Columns, at, identity)
	s.columns = slices.Insert(s.columns, at, s.Plan.Target.IdentityColumn())
	for i := range s.Outputs {
		if s.Outputs[i].Wanted >= at {
			s.Outputs[i].Wanted++
		}
	}
	for field, wanted := range s.operands {
		if wanted >= at {
			s.operands[field]++
		}
	}
}

// Expect fills row with the Outputs of a reading's values. It fails where an expression of the user's does.
func (s *Subject) Expect(values, row []value.Value) (err error) {
	for field, wanted := range s.operands {
		s.slots[field] = values[wanted]
	}
	for i, o := range s.Outputs {
		if o.compute == nil {
			row[i] = values[o.Wanted]
		} else if row[i], err = o.compute(s.slots); err != nil {
			return err
		}
	}
	return nil
}

// isFed reports whether a wanted column goes straight into the table.
func (s *Subject) isFed(wanted int) bool {
	return s.columns[wanted] >= 0 && s.Plan.Columns[s.columns[wanted]].Value != nil
}

// isSimple reports whether the statement does nothing but take fields, so that any other way of loading can replace it.
func (s *Subject) isSimple() bool {
	for i, c := range s.Plan.Columns {
		_, isConstant := c.Value.(*expr.Const)
		isLeftOut := c.Value == nil || isConstant && s.Plan.Statement != plan.SnowflakeCopy
		if !isLeftOut && !slices.Contains(s.columns, i) {
			return false
		}
	}
	return !s.Plan.Policy.Truncate && !s.Plan.DryRun
}

// Alterations are the statements that give the table's columns what a reading needs.
func (s *Subject) Alterations(r *reading.Reading) (all []Alteration) {
	for i, spelling := range r.Spellings {
		c := s.Want.Columns[i]
		if s.columns[i] < 0 || spelling.Type == c.Type && spelling.NotNull == c.NotNull {
			continue
		}
		a := Alteration{Wanted: i, Was: c, Type: spelling.Type, NotNull: spelling.NotNull}
		table := s.Scope.Spell(s.Plan.Target.NameIn(s.Plan.Dialect))
		alter := "ALTER TABLE " + table + " ALTER COLUMN " + s.Scope.Identifier(c.Name) + " "
		switch {
		case s.isTSQL() && a.NotNull:
			a.SQL = []string{alter + types.Spell(a.Type) + " NOT NULL"}
		case s.isTSQL():
			a.SQL = []string{alter + types.Spell(a.Type) + " NULL"}
		case a.Type != c.Type:
			a.SQL = []string{alter + "SET DATA TYPE " + types.Spell(a.Type)}
		}
		if !s.isTSQL() && a.NotNull != c.NotNull {
			a.SQL = append(a.SQL, alter+"DROP NOT NULL")
		}
		all = append(all, a)
	}
	return all
}

// Alteration is a change to one column.
type Alteration struct {
	Wanted  int
	Was     reading.Column
	Type    value.Type
	NotNull bool
	SQL     []string
}

func (s *Subject) draft(text string) *draft {
	return &draft{dialect: s.Scope.Settings.Dialect, text: text}
}

// RowsetOf finds a statement's first OPENROWSET, or gives nil.
func RowsetOf(stmt grammar.Statement) (found *grammar.TableRef) {
	grammar.Walk(stmt, func(node grammar.Node) bool {
		if ref, ok := node.(*grammar.TableRef); ok && found == nil {
			if _, ok := ref.Source.(*grammar.OpenRowset); ok {
				found = ref
			}
		}
		return found == nil
	})
	return found
}

func rowsetIn(stmt grammar.Statement) *grammar.OpenRowset {
	return RowsetOf(stmt).Source.(*grammar.OpenRowset)
}

// Tolerates reports whether the statement goes on after so many bad rows.
func (s *Subject) Tolerates(bad int64) bool {
	p := s.Plan.Policy
	if p.SkipFile {
		return bad < p.SkipFileAt || p.SkipFilePercent > 0
	}
	return p.MaxRejects == plan.Unlimited || p.MaxRejects >= bad
}

// SkipsLoadedFiles reports whether the statement relies on its table's history to read each file once.
func (s *Subject) SkipsLoadedFiles() bool {
	return s.Plan.Stage.Remember && s.option("FORCE") != "TRUE" && !s.Plan.Stage.Purge
}

// NamedFormat is the file format that the statement takes all its format's options from.
func (s *Subject) NamedFormat() (name catalog.Name, isNamed bool) {
	written := namedFormat(s.Stmt)
	if written == "" {
		return name, false
	}
	name, err := s.Scope.ParseName(catalog.FileFormat, written)
	return name, err == nil
}

// InfersColumns reports whether the statement is a rowset whose columns depend on how it reads its files.
func (s *Subject) InfersColumns() bool {
	return s.Plan.Statement == plan.OpenRowset && rowsetIn(s.Stmt).Schema == nil && !s.IsWritten("FORMATFILE")
}

// WantText makes a statement that InfersColumns want so many fields, as they are written.
func (s *Subject) WantText(width int) {
	s.Want.Columns, s.Outputs, s.columns = nil, nil, nil
	s.Want.Format.Delimited.Width = width
	for i := range width {
		text := reading.Column{Name: "C" + strconv.Itoa(i+1), Type: types.Varchar(s.Plan.Dialect, 0), IsOperand: true}
		text.Source.Position = i + 1
		s.Want.Columns, s.columns = append(s.Want.Columns, text), append(s.columns, -1)
		s.Outputs = append(s.Outputs, Output{Column: i, Wanted: i})
	}
}

// ForTrial is a script's Reader, with the wanted columns where it would infer its own.
func (s *Subject) ForTrial(script *Script) string {
	if !s.InfersColumns() || s.Want.Columns == nil || !s.Want.Columns[0].IsOperand {
		return script.Reader
	}
	var columns []string
	for i, c := range s.Want.Columns {
		columns = append(columns, c.Name+" varchar(max) "+strconv.Itoa(i+1))
	}
	d := s.draft(script.Reader)
	d.setSchema(columns)
	return d.text
}
