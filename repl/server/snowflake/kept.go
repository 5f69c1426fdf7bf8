package snowflake

// Limits on the replies that are kept for clients to ask for. Beyond one, the oldest go.
const (
	// keptInMemory bounds the replies that are whole in memory.
	keptInMemory = 64 << 20
	// keptOnDisk and keptSpools bound those that have chunks.
	keptOnDisk = 4 << 30
	keptSpools = 256
)

// kept holds queries while they run, and then their replies. The protocol's mu guards it.
type kept struct {
	queries map[string]*query
	// spools are keyed by their secret tokens.
	spools map[string]*spool
	// Small replies are apart from large ones, so that no run of them takes a result away from its slow reader.
	small, large shelf
	closed       bool
}

// shelf lists finished queries from the oldest.
type shelf struct {
	queries []*query
	bytes   int64
}

func newKept() kept { return kept{queries: map[string]*query{}, spools: map[string]*spool{}} }

func (k *kept) add(q *query) {
	k.queries[q.id] = q
	size, chunks := footprint(q.reply)
	place := &k.small
	if chunks != nil {
		place, k.spools[chunks.token] = &k.large, chunks
	}
	place.queries, place.bytes = append(place.queries, q), place.bytes+size
	for k.small.bytes > keptInMemory && len(k.small.queries) > 1 {
		k.dropOldest(&k.small)
	}
	for k.large.bytes > keptOnDisk || len(k.large.queries) > keptSpools || k.closed && len(k.large.queries) > 0 {
		k.dropOldest(&k.large)
	}
}

func (k *kept) dropOldest(s *shelf) {
	q := s.queries[0]
	size, chunks := footprint(q.reply)
	s.queries, s.bytes = s.queries[1:], s.bytes-size
	if chunks != nil {
		delete(k.spools, chunks.token)
		_ = chunks.file.Discard() // it has no name to remove
	}
	delete(k.queries, q.id)
	q.reply = nil
}

func (k *kept) close() {
	k.closed = true
	for len(k.large.queries) > 0 {
		k.dropOldest(&k.large)
	}
}

// footprint is about how many bytes a reply takes: on disk if it has chunks, else in memory.
func footprint(r *reply) (int64, *spool) {
	const perReply, perItem = 2048, 200
	size := perReply
	switch data := r.Data.(type) {
	case *result:
		if data.spool != nil {
			return data.spool.size, data.spool
		}
		size += len(data.Rows) + len(data.Arrow) + len(data.ResultIDs) + perItem*len(data.Columns)
	case *transferData:
		size += perItem * len(data.Sources)
	case failureData:
		size += len(*r.Message)
	}
	return int64(size), nil
}
