package pipeline

import "copyinto/planner/plan/fault"

// faultList holds a batch's faults. Every field of a file may be at fault, so they are
// packed, and kept in pages that are never copied to grow.
type faultList struct {
	pages []*[faultsPerPage]packedFault
	count int32
	// whole holds the faults that do not pack.
	whole []fault.Fault
}

const faultsPerPage = 256

type packedFault struct {
	value string
	// field is instead an index in whole when kind is None.
	field, offset  int32
	column, source uint16
	kind           fault.Kind
	detail         fault.Detail
}

func (l *faultList) reset() { l.count, l.whole = 0, l.whole[:0] }

func (l *faultList) at(i int32) *packedFault { return &l.pages[i/faultsPerPage][i%faultsPerPage] }

func (l *faultList) add(faults []fault.Fault) {
	for i := range faults {
		if int(l.count) == len(l.pages)*faultsPerPage {
			l.pages = append(l.pages, new([faultsPerPage]packedFault))
		}
		if f := &faults[i]; f.Err == nil && f.Constraint == "" {
			*l.at(l.count) = packedFault{
				f.Value, int32(f.Field), int32(f.Offset), uint16(f.Column), uint16(f.Source), f.Kind, f.Detail,
			}
		} else {
			*l.at(l.count) = packedFault{field: int32(len(l.whole))}
			l.whole = append(l.whole, *f)
		}
		l.count++
	}
}

func (l *faultList) appendRange(faults []fault.Fault, from, to int32) []fault.Fault {
	for i := from; i < to; i++ {
		if p := l.at(i); p.kind == fault.None {
			faults = append(faults, l.whole[p.field])
		} else {
			faults = append(faults, fault.Fault{
				Kind: p.kind, Detail: p.detail, Value: p.value,
				Field: int(p.field), Column: int(p.column), Source: int(p.source), Offset: int(p.offset),
			})
		}
	}
	return faults
}
