package script

import (
	"context"
	"strconv"

	"copyinto/executor/script/udf"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/value"
)

// cursor reads all its rows when it is opened, so the script may change their tables meanwhile.
type cursor struct {
	declaration *grammar.Declaration
	source      *diag.Source
	// set is nil while the cursor is closed.
	set *resultSet
	// position counts from 1; 0 is before the first row.
	position int
	// opening stops a cursor that is declared over itself.
	opening bool
}

// cursorStore declares and finds cursors. It holds T-SQL's global ones, and the frames hold the rest.
type cursorStore struct {
	stack  *callStack
	global map[string]*cursor
	// fetchStatus is @@FETCH_STATUS, and openedRows is @@CURSOR_ROWS.
	fetchStatus, openedRows int
}

const fetchFailed = -1

// holding returns the T-SQL cursors that hold a name, or nil.
func (cs *cursorStore) holding(name string) map[string]*cursor {
	for _, cursors := range []map[string]*cursor{cs.stack.frame.cursors, cs.global} {
		if cursors[key(name)] != nil {
			return cursors
		}
	}
	return nil
}

func (cs *cursorStore) declare(d *grammar.Declaration) error {
	cursors := cs.global
	if d.Local {
		if cs.stack.frame.cursors == nil {
			cs.stack.frame.cursors = map[string]*cursor{}
		}
		cursors = cs.stack.frame.cursors
	}
	if cursors[key(d.Name.Text)] != nil {
		return errCursorExists.New(d.Name.Text).WithHint("DEALLOCATE " + d.Name.Text + " first")
	}
	cursors[key(d.Name.Text)] = &cursor{declaration: d, source: cs.stack.frame.source}
	return nil
}

func (cs *cursorStore) named(name grammar.VariableName) (*cursor, error) {
	if v := cs.stack.frame.find(name.Text); v != nil && v.cursor != nil {
		return v.cursor, nil
	}
	if c := cs.holding(name.Text)[key(name.Text)]; c != nil {
		return c, nil
	}
	return nil, udf.ErrNoCursor.New(name.Text)
}

func (cs *cursorStore) closeAll() {
	for _, c := range cs.global {
		c.set = nil
	}
	for f := cs.stack.frame; f != nil; f = f.caller {
		for _, c := range f.cursors {
			c.set = nil
		}
	}
}

// status is CURSOR_STATUS, whose arguments are 'local' or 'global', and a name.
func (cs *cursorStore) status(args []value.Value) (value.Value, error) {
	const closed, absent = -1, -3
	cursors := cs.stack.frame.cursors
	if key(args[0].Text()) == "GLOBAL" {
		cursors = cs.global
	}
	switch c := cursors[key(args[1].Text())]; {
	case c == nil:
		return value.OfInt(absent), nil
	case c.set == nil:
		return value.OfInt(closed), nil
	}
	return value.OfInt(1), nil // as for a dynamic cursor, the default, which may have no rows
}

func (in *Interpreter) cursorAction(ctx context.Context, stmt *grammar.CursorAction) error {
	c, err := in.cursors.named(stmt.Cursor)
	switch {
	case err != nil:
		return err
	case stmt.Verb == "DEALLOCATE":
		delete(in.cursors.holding(stmt.Cursor.Text), key(stmt.Cursor.Text))
	case stmt.Verb == "OPEN" && c.set != nil && in.language().errReopen != nil:
		return in.language().errReopen.New(stmt.Cursor.Text)
	case stmt.Verb == "OPEN":
		return in.open(ctx, c, stmt.Using)
	case c.set == nil && in.language().errReclose != nil:
		return in.language().errReclose.New(stmt.Cursor.Text)
	}
	c.set = nil
	return nil
}

func (in *Interpreter) open(ctx context.Context, c *cursor, using []grammar.Expr) (err error) {
	c.position = 0
	if over := c.declaration.CursorOver; over != nil {
		c.set, err = in.namedRows(ctx, *over)
		return err
	}
	if d := c.declaration; d.ForUpdate || d.ScrollLocks || d.Cursor.ForUpdate {
		wasOpen := in.s.DB.InTransaction()
		if err := in.s.DB.LockTransaction(); err != nil {
			return err
		}
		in.transaction.noteOpened(wasOpen, in.frame.statement)
	}
	bound, err := in.placeholders(ctx, using)
	if err != nil {
		return err
	}
	defer in.openScope(bound)()
	defer in.enterSource(c.source)() // a global cursor may come from another batch
	numberPlaceholders([]grammar.Statement{c.declaration.Cursor})
	if c.set, err = in.resultSetOf(ctx, c.declaration.Cursor); err == nil {
		in.cursors.openedRows = c.set.count()
	}
	return err
}

// rowsOf gives what a Snowflake FOR loop runs over.
func (in *Interpreter) rowsOf(ctx context.Context, x grammar.Expr) (*resultSet, error) {
	switch x := x.(type) {
	case *grammar.Subquery:
		return in.resultSetOf(ctx, x.Query)
	case *grammar.ColumnRef:
		return in.namedRows(ctx, x.Name.Last())
	}
	return nil, errNoResultSet.New(grammar.Text(in.frame.source, x)).At(x.Span())
}

// namedRows gives a result set, or all that a cursor has left, after which it is closed.
func (in *Interpreter) namedRows(ctx context.Context, name grammar.Ident) (*resultSet, error) {
	v, err := in.variables.named(name.Text, name)
	switch {
	case err != nil:
		return nil, err
	case v.set != nil:
		return v.set, nil
	case v.cursor == nil, v.cursor.opening:
		return nil, errNoResultSet.New(name.Text).At(name.Span())
	}
	c := v.cursor
	if c.set == nil {
		c.opening = true
		err := in.open(ctx, c, nil)
		c.opening = false
		if err != nil {
			return nil, err
		}
	}
	rest := c.set.after(c.position)
	c.set = nil
	return rest, nil
}

func (in *Interpreter) fetch(ctx context.Context, stmt *grammar.Fetch) error {
	if stmt.Into == nil {
		return diag.NotSupported.New("FETCH without INTO")
	}
	in.cursors.fetchStatus = fetchFailed
	c, err := in.cursors.named(stmt.Cursor)
	switch {
	case err != nil:
		return err
	case c.set == nil:
		return udf.ErrCursorClosed.New(stmt.Cursor.Text)
	case len(stmt.Into) != len(c.set.columns) && in.language().errFetchCount != nil:
		return in.language().errFetchCount.New()
	case len(stmt.Into) > len(c.set.columns):
		return errValueCount.New(strconv.Itoa(len(c.set.columns)), strconv.Itoa(len(stmt.Into)))
	}
	if err := in.move(ctx, c, stmt); err != nil {
		return err
	}
	targets := make([]*variable, len(stmt.Into))
	for i, name := range stmt.Into {
		if targets[i], err = in.variables.named(name.Text, name); err != nil {
			return err
		}
	}
	if c.position >= 1 && c.position <= c.set.count() {
		row, err := c.set.row(c.position - 1)
		if err != nil {
			return err
		}
		in.cursors.fetchStatus, in.rowCount = 0, 1
		return in.variables.setEach(targets, c.set, row)
	}
	in.rowCount = 0
	if !in.language().clearsPastEnd {
		return nil
	}
	return in.variables.setEach(targets, c.set, make([]value.Value, len(targets)))
}

func (in *Interpreter) move(ctx context.Context, c *cursor, stmt *grammar.Fetch) error {
	offset, end := int64(1), c.set.count()+1
	if stmt.Offset != nil {
		var err error
		if offset, err = in.evalInt(ctx, stmt.Offset); err != nil {
			return err
		}
	}
	switch stmt.Direction {
	case "PRIOR":
		offset = -1
	case "LAST":
		c.position, offset = end, -1
	case "FIRST", "ABSOLUTE":
		c.position = 0
		if offset < 0 {
			c.position = end
		}
	}
	c.position = int(min(max(int64(c.position)+offset, 0), int64(end)))
	return nil
}
