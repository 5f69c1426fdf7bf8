package query

import (
	"slices"
	"strings"

	"copyinto/planner/expr"
)

// infallible are the usual functions of a filter that have a result whatever their arguments are.
var infallible = []string{
	"=", "<>", "<", "<=", ">", ">=", "NOT", "EQUAL_NULL", "TRIM", "LTRIM", "RTRIM", "UPPER", "LOWER", "LEN", "LENGTH",
	"DATALENGTH", "COALESCE", "ISNULL", "NVL", "IFNULL", "NULLIF", "LIKE", "ILIKE",
	"ISNUMERIC", "ISDATE", "YEAR", "MONTH",
}

func mayFail(e expr.Expr) bool {
	return expr.Any(e, func(node expr.Expr) bool {
		switch node := node.(type) {
		case *expr.Call:
			name := node.Func.Name
			isTolerant := strings.HasPrefix(name, "KEY") || strings.HasPrefix(name, "TRY_")
			return node.Body != nil || !isTolerant && !slices.Contains(infallible, name)
		case *expr.Cast:
			return !node.Try && !node.Caster.NoOp
		}
		return false
	})
}

// dependOnOrder reports whether a term of some filters may fail on a row that a later term decides.
// SQLite tests them in an order of its own, so only it can say whether the statement fails.
func dependOnOrder(filters []expr.Expr) bool {
	terms := logicalTerms(filters)
	return len(terms) > 1 && slices.ContainsFunc(terms[:len(terms)-1], mayFail)
}

func logicalTerms(conditions []expr.Expr) (terms []expr.Expr) {
	for _, condition := range conditions {
		if logic, ok := condition.(*expr.Logic); ok {
			terms = append(terms, logicalTerms(logic.Args)...)
		} else {
			terms = append(terms, condition)
		}
	}
	return terms
}
