package load

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/load/pipeline"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/planner/plan"
	"copyinto/planner/query"
	"copyinto/planner/value"
)

// SQLite computes a scan's ranks and its join beforehand, from narrow rows, into spools that the scan reads as annexes.

// openAnnexes computes those that no earlier pass has.
func (s *Scan) openAnnexes() error {
	p := s.config.Plan
	for i, rank := range p.Ranks {
		compute := func() (*sqlite.Spool, error) { return s.rank(rank) }
		if err := s.openAnnex(i, pipeline.Annex{Absent: []value.Value{value.OfInt(1)}}, compute); err != nil {
			return err
		}
	}
	if p.Join == nil {
		return nil
	}
	annex := pipeline.Annex{Absent: make([]value.Value, p.Join.Width), DropsAbsent: !p.Join.KeepsUnmatched}
	return s.openAnnex(len(p.Ranks), annex, s.join)
}

func (s *Scan) openAnnex(index int, annex pipeline.Annex, compute func() (*sqlite.Spool, error)) (err error) {
	if index == len(s.annexes) {
		spool, err := s.releases.KeepSpool(compute())
		if err != nil {
			return err
		}
		s.annexes = append(slices.Clip(s.annexes), spool)
	}
	t := s.annexes[index].Table()
	annex.Raw, err = s.session.DB.OpenRaw(t, slices.Repeat([]bool{true}, len(t.Columns)))
	s.config.Annexes = append(s.config.Annexes, annex)
	return err
}

// errRanksSooner makes a statement fall back on its plan without scans.
var errRanksSooner = errors.New("SQLite ranks these rows sooner by itself")

// rank stores the ids and the ranks of the rows whose rank is not 1.
func (s *Scan) rank(rank plan.Rank) (_ *sqlite.Spool, err error) {
	var releases sqlite.Releases
	defer func() { err = errors.Join(err, releases.Run()) }()
	rivals, err := releases.KeepSpool(Spool(s.ctx, s.session, query.ScratchName(), rank.Rivals))
	if err != nil {
		return nil, err
	}
	if !s.repaysRank(rank, rivals) {
		return nil, errRanksSooner
	}
	releases.Add(s.session.DB.SortInParallel())
	ranked := "SELECT c1, " + rank.Window + " AS n FROM " + rivals.SQL()
	return s.session.DB.SpoolQuery(s.ctx, query.ScratchName(), 2, "SELECT * FROM ("+ranked+") WHERE n > 1 ORDER BY c1")
}

// repaysRank is false where SQLite would have to sort most rows all the same, and they would hardly be narrower.
func (s *Scan) repaysRank(rank plan.Rank, rivals *sqlite.Spool) bool {
	db, p := s.session.DB, s.config.Plan
	all, _ := db.MostRows(p.Table) // a failure will come again
	sorted, _ := db.MostRows(rivals.Table())
	isNarrow := p.Join == nil && len(p.Columns) <= len(rank.Rivals.Columns)
	return sorted < all/2 || !isNarrow || s.session.Tuning.Scans == session.ScanAlways
}

// join stores a row's id and the other side's values for each match.
func (s *Scan) join() (_ *sqlite.Spool, err error) {
	var releases sqlite.Releases
	defer func() { err = errors.Join(err, releases.Run()) }()
	probes, other, err := s.storeSides(&releases)
	if err != nil {
		return nil, err
	}
	join, db := s.config.Plan.Join, s.session.DB
	keys := len(join.Operators)
	on, list := make([]string, keys), []string{columnSQL("p", keys)}
	for i, operator := range join.Operators {
		on[i] = columnSQL("o", i) + operator + columnSQL("p", i)
	}
	for i := range join.Width {
		list = append(list, columnSQL("o", keys+i))
	}
	order := "p.rowid"
	if other.OutgrowsCache() || s.session.Tuning.SortProbes {
		probes, err = releases.KeepSpool(probes.Sorted(s.ctx, query.ScratchName(), firstColumns(keys)...))
		if err != nil {
			return nil, err
		}
		releases.Add(db.SortInParallel())
		order = list[0] + ", o.rowid"
	}
	sql := "SELECT " + strings.Join(list, ", ") + " FROM " + probes.SQL() + " AS p CROSS JOIN " + other.SQL() +
		" AS o ON " + strings.Join(on, " AND ") + " ORDER BY " + order
	return db.SpoolQuery(s.ctx, query.ScratchName(), len(list), sql)
}

func columnSQL(alias string, index int) string { return alias + ".c" + strconv.Itoa(index+1) }

// storeSides stores both sides of the join, the larger without most of the rows whose keys the smaller has not.
func (s *Scan) storeSides(releases *sqlite.Releases) (probes, other *sqlite.Spool, err error) {
	db, join := s.session.DB, s.config.Plan.Join
	key := firstColumns(len(join.Operators))
	storeProbes := func(keeps rowTest) (err error) {
		probes, err = releases.KeepSpool(s.store(join.Probes, keeps))
		return err
	}
	storeOther := func(keeps rowTest) (err error) {
		other, err = releases.KeepSpool(newScan(s.ctx, s.session).store(join.Other, keeps, key...))
		return err
	}
	ownRows, _ := db.MostRows(join.Probes.Table) // a failure will come again
	otherRows, _ := db.MostRows(join.Other.Table)
	storeSmaller, storeLarger := storeOther, storeProbes
	if ownRows < otherRows {
		storeSmaller, storeLarger = storeProbes, storeOther
	}
	keys := pipeline.NewKeyFilter(min(ownRows, otherRows))
	err = storeSmaller(func(row []value.Value) bool {
		keys.Add(row, key)
		return true
	})
	if err == nil {
		err = storeLarger(func(row []value.Value) bool { return keys.MayHave(row, key) })
	}
	return probes, other, err
}

// findRepeats makes a pass over the keys, so that the scan can drop most rows whose key is alone.
func (s *Scan) findRepeats() error {
	p := s.config.Plan
	most, err := s.session.DB.MostRows(p.Table)
	if err != nil {
		return err
	}
	narrow := *p
	narrow.Columns, narrow.Repeated = nil, nil
	for _, column := range p.Repeated {
		narrow.Columns = append(narrow.Columns, p.Columns[column])
	}
	pass, err := s.Again(&narrow)
	if err != nil {
		return err
	}
	keys, key := pipeline.NewKeyFilter(most), firstColumns(len(p.Repeated))
	pass.config.Keeps = func(row []value.Value) bool {
		keys.Add(row, key)
		return false
	}
	s.config.Keeps = func(row []value.Value) bool { return keys.MayRepeat(row, p.Repeated) }
	_, err = pass.Count()
	return err
}

func firstColumns(count int) []int {
	columns := make([]int, count)
	for i := range columns {
		columns[i] = i
	}
	return columns
}
