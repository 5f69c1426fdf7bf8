package load

import (
	"errors"
	"slices"

	"copyinto/executor/load/pipeline"
	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/planner/catalog"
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

// errSoonerAlone makes a statement fall back on its plan without scans.
var errSoonerAlone = errors.New("SQLite does this sooner by itself")

// rank stores the ids and the ranks of the rows whose rank is not 1.
func (s *Scan) rank(rank plan.Rank) (_ *sqlite.Spool, err error) {
	var releases sqlite.Releases
	defer func() { err = errors.Join(err, releases.Run()) }()
	rivals, err := releases.KeepSpool(Spool(s.ctx, s.session, query.ScratchName(), rank.Rivals))
	if err != nil {
		return nil, err
	}
	if !s.repaysRank(rank, rivals) {
		return nil, errSoonerAlone
	}
	releases.Add(s.session.DB.SortInParallel())
	ranked := "SELECT c1, " + rank.Window + " AS n FROM " + rivals.SQL()
	return s.session.DB.SpoolQuery(s.ctx, query.ScratchName(), 2, "SELECT * FROM ("+ranked+") WHERE n > 1 ORDER BY c1")
}

// repaysRank is false where SQLite would have to sort most rows all the same, and they would hardly be narrower.
func (s *Scan) repaysRank(rank plan.Rank, rivals *sqlite.Spool) bool {
	p := s.config.Plan
	isNarrow := p.Join == nil && len(p.Columns) <= len(rank.Rivals.Columns)
	isFew := int64(rivals.Len()) < s.mostRows(p.Table)/2
	return isFew || !isNarrow || s.session.Tuning.Scans == session.ScanAlways
}

// mostRows only guides a choice, and what fails here will fail again.
func (s *Scan) mostRows(t *catalog.Table) int64 {
	most, _ := s.session.DB.MostRows(t)
	return most
}

// findRepeats makes a pass over the keys, so that the scan can drop most rows whose key is alone.
func (s *Scan) findRepeats() error {
	p := s.config.Plan
	narrow := *p
	narrow.Columns, narrow.Repeated = nil, nil
	for _, column := range p.Repeated {
		narrow.Columns = append(narrow.Columns, p.Columns[column])
	}
	pass, err := s.Again(&narrow)
	if err != nil {
		return err
	}
	keys, key := pipeline.NewKeyFilter(s.mostRows(p.Table)), firstColumns(len(p.Repeated))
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
