package ddl

import (
	"slices"

	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
)

var errCascadePaths = &diag.Kind{
	Text: "foreign key {1} of table {2} would let one change cascade to a table twice",
	TSQL: refusal(1785, 0, "Introducing FOREIGN KEY constraint '{1}' on table '{2}' may cause cycles or multiple cascade paths. "+
		"Specify ON DELETE NO ACTION or ON UPDATE NO ACTION, or modify other FOREIGN KEY constraints."),
}

// cascadeEdge is a foreign key that has an action.
type cascadeEdge struct {
	child int64
	*catalog.Constraint
}

// cascadeEdges are found by the ID of their parent.
type cascadeEdges map[int64][]cascadeEdge

// checkCascades refuses a foreign key with which one DELETE or UPDATE would reach a table twice, as SQL Server does.
func (b *builder) checkCascades(added *catalog.Constraint) error {
	if !added.Enforced || added.OnDelete == "" && added.OnUpdate == "" {
		return nil
	}
	edges := cascadeEdges{}
	for _, t := range b.sc.Catalog.Tables {
		if t.ID != b.t.ID {
			edges.add(t.ID, t.Constraints...)
		}
	}
	own := b.t.ID
	if own == 0 {
		own = catalog.Itself
	}
	edges.add(own, b.t.Constraints...)
	before := edges.tangles()
	edges.add(own, *added)
	if edges.tangles() > before { // an earlier release may have left some
		return NotCreated(errCascadePaths.New(added.Name, b.t.Name.Object))
	}
	return nil
}

func (edges cascadeEdges) add(child int64, constraints ...catalog.Constraint) {
	for _, c := range constraints {
		if c.Kind == catalog.ForeignKey && (c.OnDelete != "" || c.OnUpdate != "") {
			edges[c.References] = append(edges[c.References], cascadeEdge{child, &c})
		}
	}
}

// tangles counts the times that a deletion from a table, or an update of one of its keys, comes to a table again.
func (edges cascadeEdges) tangles() (count int) {
	for parent, own := range edges {
		count += edges.follow(parent, nil, map[int64]bool{parent: true})
		for _, edge := range own {
			count += edges.follow(parent, edge.ReferencedColumns, map[int64]bool{parent: true})
		}
	}
	return count
}

// follow is tangles for one change: of some columns, or with none a deletion.
func (edges cascadeEdges) follow(table int64, updated []string, reached map[int64]bool) (count int) {
	isUpdated := func(column string) bool { return slices.Contains(updated, column) }
	for _, edge := range edges[table] {
		action, next := edge.OnDelete, edge.Columns
		switch {
		case updated == nil && action == catalog.Cascade:
			next = nil
		case updated == nil:
		case slices.ContainsFunc(edge.ReferencedColumns, isUpdated):
			action = edge.OnUpdate
		default:
			action = ""
		}
		switch {
		case action == "":
		case reached[edge.child]:
			count++
		default:
			reached[edge.child] = true
			count += edges.follow(edge.child, next, reached)
		}
	}
	return count
}
