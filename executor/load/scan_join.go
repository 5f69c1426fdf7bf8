package load

import (
	"errors"
	"strconv"
	"strings"

	"copyinto/executor/load/pipeline"
	"copyinto/executor/sqlite"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/value"
)

// join stores a row's id and the other side's values for each match, in the order of the ids.
func (s *Scan) join() (_ *sqlite.Spool, err error) {
	var releases sqlite.Releases
	defer func() { err = errors.Join(err, releases.Run()) }()
	probes, other, err := s.storeSides(&releases)
	if err != nil {
		return nil, err
	}
	if !other.OutgrowsCache() && !s.session.Tuning.SortProbes {
		return s.match(probes, other)
	}
	join := s.config.Plan.Join
	probes, err = releases.KeepSpool(probes.Sorted(s.ctx, query.ScratchName(), firstColumns(len(join.Operators))...))
	if err != nil {
		return nil, err
	}
	matches, err := releases.KeepSpool(s.match(probes, other))
	if err != nil {
		return nil, err
	}
	return matches.Sorted(s.ctx, query.ScratchName(), firstColumns(1+join.Width)...)
}

// storeSides stores both sides of the join, the larger without most of the rows whose keys the smaller has not.
func (s *Scan) storeSides(releases *sqlite.Releases) (probes, other *sqlite.Spool, err error) {
	join := s.config.Plan.Join
	key := firstColumns(len(join.Operators))
	storeProbes := func(keeps rowTest) (err error) {
		probes, err = releases.KeepSpool(s.store(join.Probes, keeps))
		return err
	}
	storeOther := func(keeps rowTest) (err error) {
		other, err = releases.KeepSpool(newScan(s.ctx, s.session).store(join.Other, keeps, key...))
		return err
	}
	smaller, storeSmaller, storeLarger := join.Other, storeOther, storeProbes
	if s.likelyRows(join.Probes) < s.likelyRows(join.Other) {
		smaller, storeSmaller, storeLarger = join.Probes, storeProbes, storeOther
	}
	keys := pipeline.NewKeyFilter(s.mostRows(smaller.Table))
	err = storeSmaller(func(row []value.Value) bool {
		keys.Add(row, key)
		return true
	})
	if err == nil {
		err = storeLarger(func(row []value.Value) bool { return keys.MayHave(row, key) })
	}
	return probes, other, err
}

// likelyRows takes any filter to halve a table.
func (s *Scan) likelyRows(p *plan.Scan) int64 { return s.mostRows(p.Table) >> min(len(p.Filters), 1) }

// match stores the matches in the order of the probes.
func (s *Scan) match(probes, other *sqlite.Spool) (*sqlite.Spool, error) {
	p := s.config.Plan
	limit := tooManyMatches(p, probes, other)
	sql := matchSQL(p.Join, probes, other) + " LIMIT " + strconv.Itoa(limit)
	matches, err := s.session.DB.SpoolQuery(s.ctx, query.ScratchName(), 1+p.Join.Width, sql)
	if err == nil && matches.Len() == limit {
		return nil, errors.Join(errSoonerAlone, matches.Release())
	}
	return matches, err
}

// tooManyMatches is the number from which it is better that SQLite use each match as it finds it, or -1.
func tooManyMatches(p *plan.Scan, probes, other *sqlite.Spool) int {
	const mostCopies, wideRow = 4, 256
	switch {
	case other.Size() > wideRow*other.Len(): // the scan may need only a part of each
		return mostCopies*other.Len() + 1
	case len(p.Filters) > 0: // a currency has thousands of rates, of which a range of dates leaves one
		return mostCopies*(probes.Len()+other.Len()) + 1
	}
	return -1
}

func matchSQL(join *plan.Join, probes, other *sqlite.Spool) string {
	column := func(alias string, index int) string { return alias + ".c" + strconv.Itoa(index+1) }
	keys := len(join.Operators)
	on, list := make([]string, keys), []string{column("p", keys)}
	for i, operator := range join.Operators {
		on[i] = column("o", i) + operator + column("p", i)
	}
	for i := range join.Width {
		list = append(list, column("o", keys+i))
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + probes.SQL() + " AS p CROSS JOIN " + other.SQL() +
		" AS o ON " + strings.Join(on, " AND ") + " ORDER BY p.rowid"
}
