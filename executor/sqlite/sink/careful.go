package sink

import (
	"context"
	"slices"

	"copyinto/executor/sqlite"
)

// SQLite journals a whole page for each INSERT that has several rows or fires a trigger. Where violations
// leave only a row or two to each INSERT, it is quicker to go row by row and look up the foreign keys ourselves.
// The benchmark's load with 50% violations takes 34% longer without this.

const (
	// shortRun is a run of good rows that a statement of its own does not repay.
	shortRun = 6
	// So many short runs in a row start the careful way, and a run of carefulUntil good rows ends it.
	carefulAfter, carefulUntil = 8, 64
)

// pace tracks how thick the violations come.
type pace struct {
	// clean counts the rows since the last violation.
	clean, refusals, shortRuns int
	careful                    bool
}

func (p *pace) refused() {
	p.shortRuns++
	if p.clean >= shortRun && !p.careful {
		p.shortRuns = 0
	}
	p.clean, p.refusals = 0, p.refusals+1
}

// choosePace starts or ends the careful way, before some rows of b are written.
func (s *Sink) choosePace(b *Batch) error {
	if s.clean >= carefulUntil {
		s.shortRuns = 0
	}
	careful := s.shortRuns >= carefulAfter && !slices.ContainsFunc(s.foreignKeys, foreignKey.isRecursive)
	if careful == s.careful {
		return nil
	}
	s.careful = careful
	return s.guard(b.unicode)
}

// writeCarefully writes one row, or refuses it as the trigger would.
func (s *Sink) writeCarefully(b *Batch, row int) (int, error) {
	if !s.options.SkipForeignKeys {
		for i := range s.foreignKeys {
			key := &s.foreignKeys[i]
			orphan, err := s.db.Row(context.Background(), key.orphanQuery(), s.keyOf(b, row, key.Constraint)...)
			if err != nil {
				return 0, err
			}
			if orphan != nil {
				return 0, &sqlite.ConstraintError{Cause: sqlite.ByTrigger, Message: raised(key.index)}
			}
		}
	}
	return s.writeBound(b, row, row+1)
}

// orphanQuery gives a row when its parameters are the key of no parent.
func (k *foreignKey) orphanQuery() string {
	if k.orphanSQL == "" {
		k.orphanSQL = "SELECT 1 WHERE " + k.isOrphan(parameters(len(k.Columns)))
	}
	return k.orphanSQL
}
