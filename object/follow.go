package object

// Follow makes a value take its thresholds from cfg, as it is at the time of each later write.
func Follow(value Value, cfg *Config) {
	if v, ok := value.(interface{ follow(*Config) }); ok {
		v.follow(cfg)
	}
}

func (l *List) follow(cfg *Config) { l.cfg = cfg }
func (h *Hash) follow(cfg *Config) { h.cfg = cfg }
func (s *Set) follow(cfg *Config)  { s.cfg = cfg }
func (z *ZSet) follow(cfg *Config) { z.cfg = cfg }
