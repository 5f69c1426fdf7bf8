package grammar

// Pivot is Input PIVOT (Aggregate FOR For IN (Values)).
type Pivot struct {
	place
	Input     *From
	Aggregate Expr          `parser:"'PIVOT' '(' @@"`
	For       Name          `parser:"'FOR' @@"`
	Values    []*SelectItem `parser:"'IN' '(' @@ (',' @@)* ')'"`
	Default   Expr          `parser:"('DEFAULT' 'ON' 'NULL' '(' @@ ')')? ')'"`
}

// Unpivot is Input UNPIVOT (Value FOR Label IN (Columns)).
type Unpivot struct {
	place
	Input        *From
	IncludeNulls bool          `parser:"'UNPIVOT' ((@'INCLUDE' | 'EXCLUDE') 'NULLS')?"`
	Value        Ident         `parser:"'(' @@"`
	Label        Ident         `parser:"'FOR' @@"`
	Columns      []*SelectItem `parser:"'IN' '(' @@ (',' @@)* ')' ')'"`
}

func (*Pivot) isTableSource()   {}
func (*Unpivot) isTableSource() {}

func (c cursor) atPivot() bool { return c.at("PIVOT") || c.at("UNPIVOT") }

// pivoted reads a PIVOT or UNPIVOT of input, with its alias.
func (c cursor) pivoted(input *From) *TableRef {
	ref := &TableRef{}
	switch {
	case c.takeGap(&pivotGaps):
		ref.Source = input
	case c.at("PIVOT"):
		pivot := required[Pivot](c)
		pivot.Input, ref.Source = input, pivot
	default:
		unpivot := required[Unpivot](c)
		unpivot.Input, ref.Source = input, unpivot
	}
	c.aliasOf(ref)
	ref.place = place{input.Pos, c.Peek().Pos}
	return ref
}
