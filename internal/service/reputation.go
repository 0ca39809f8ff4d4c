package service

import (
	"context"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/internal/translog"
	"github.com/vouchdex/vouchdex/reputation"
)

// Reputation works out an agent's reputation as of now, with its reasons.
func (s *Service) Reputation(ctx context.Context, caller Caller, id catalog.ID) (reputation.Published, error) {
	return read(ctx, s, caller, id, func(tx *store.Tx, found *visible) (reputation.Published, error) {
		outcomes, lineage := s.options.Scorer.Outcomes(tx, &found.Record)
		for i := range lineage {
			if !s.seesHistory(tx, caller, lineage[i].ID) {
				lineage[i] = reputation.Ancestor{}
			}
		}
		return reputation.Published{
			ReputationDetail: reputation.Detail(outcomes, tx.Watch(found.ID).Uptime.Detail(tx.Now())),
			Inputs:           reputation.Inputs{Settings: s.options.Scorer.Settings, LogSize: translog.Size(tx.Tiles()), Lineage: lineage},
		}, nil
	})
}
