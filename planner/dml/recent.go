package dml

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/planner/catalog"
	"copyinto/planner/query"
	"copyinto/planner/scope"
	"copyinto/planner/value"
)

// Inserts plans a session's INSERTs. Those that give VALUES to the same columns
// of an unchanged table get the same Load, so what is compiled for one serves the next.
type Inserts struct {
	// latest is by the table's ID.
	latest map[int64]*knownDestination
}

// rememberedTables bounds Inserts, as a loop may make tables without end.
const rememberedTables = 64

type knownDestination struct {
	*destination
	circumstances
	columns []grammar.Ident
}

// circumstances are all that a destination depends on, besides its list of columns.
type circumstances struct {
	// described is another whenever the table's definition changes, or a change is undone.
	described                  *catalog.Table
	settings                   value.Settings
	keepIdentity               bool
	identityInsert, ignoreCase string
}

func (m *Inserts) destination(
	sc *scope.Scope, relations query.Relations, stmt *grammar.Insert, keepIdentity bool,
) (*destination, error) {
	table, err := findTable(sc, stmt.Table)
	if err != nil {
		return nil, err
	}
	if table == nil {
		return destinationIn(nil, sc, relations, stmt.Table, stmt.Columns, keepIdentity)
	}
	now := circumstances{
		described:      table,
		settings:       sc.Settings,
		keepIdentity:   keepIdentity,
		identityInsert: sc.Parameters["IDENTITY_INSERT"],
		ignoreCase:     sc.Parameters["QUOTED_IDENTIFIERS_IGNORE_CASE"],
	}
	known := m.latest[table.ID]
	if known != nil && known.circumstances == now && slices.EqualFunc(known.columns, stmt.Columns, sameName) {
		return known.destination, nil
	}
	found, err := destinationIn(table, sc, relations, stmt.Table, stmt.Columns, keepIdentity)
	if err != nil {
		return nil, err
	}
	if m.latest == nil || len(m.latest) == rememberedTables {
		m.latest = map[int64]*knownDestination{}
	}
	columns := slices.Clone(stmt.Columns)
	for i := range columns {
		columns[i].Text = strings.Clone(columns[i].Text) // or it would keep the whole batch in memory
	}
	m.latest[table.ID] = &knownDestination{found, now, columns}
	return found, nil
}

func sameName(a, b grammar.Ident) bool { return a.Text == b.Text && a.Quoted == b.Quoted }
