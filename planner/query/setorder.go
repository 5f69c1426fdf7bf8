package query

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar"
)

// orderedByPlace lets T-SQL order a set operation by a qualified column of its first select list, whose tables
// are out of sight by then.
func (b *Block) orderedByPlace(q *grammar.Query, set *grammar.SetOperation) *grammar.Query {
	for left, isSet := set, true; isSet; left, isSet = set.Left.(*grammar.SetOperation) {
		set = left
	}
	first, isSelect := set.Left.(*grammar.Select)
	if !isSelect || q.OrderBy == nil || !b.dialect().IsTSQL() {
		return q
	}
	placed := *q
	placed.OrderBy = slices.Clone(q.OrderBy)
	for i, key := range q.OrderBy {
		if place := placeOfQualified(key.X, first.Items); place > 0 {
			byPlace := *key
			byPlace.X = &grammar.Literal{Kind: grammar.NumberLiteral, Text: strconv.Itoa(place)}
			placed.OrderBy[i] = &byPlace
		}
	}
	return &placed
}

// placeOfQualified counts from 1. It is 0 where the list lacks the column, or a star comes first.
func placeOfQualified(key grammar.Expr, items []*grammar.SelectItem) int {
	wanted, isColumn := key.(*grammar.ColumnRef)
	if !isColumn || len(wanted.Name.Parts) < 2 {
		return 0
	}
	for i, item := range items {
		switch x := item.X.(type) {
		case *grammar.Star:
			return 0
		case *grammar.ColumnRef:
			if strings.EqualFold(x.Name.String(), wanted.Name.String()) {
				return i + 1
			}
		}
	}
	return 0
}
