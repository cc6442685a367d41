package config

import "github.com/sluice-gateway/sluice/internal/process"

// SFTP is a bank's server.
type SFTP struct {
	Address    string `yaml:"address"`
	User       string `yaml:"user"`
	PrivateKey Secret `yaml:"privateKey"`
	// HostKey is the server's public key, as a line of authorized_keys has it. No other is accepted.
	HostKey string `yaml:"hostKey"`
	// Outbox is the folder there that takes Sluice's files, and Inbox the one that has the bank's.
	Outbox string `yaml:"outbox"`
	Inbox  string `yaml:"inbox"`
}

func (s *SFTP) check(problems *process.Problems, field string) {
	if s == nil {
		return
	}
	for key, value := range map[string]string{
		"address": s.Address, "user": s.User, "privateKey": string(s.PrivateKey), "hostKey": s.HostKey, "outbox": s.Outbox, "inbox": s.Inbox,
	} {
		if value == "" {
			problems.Add(field+"."+key, "is required")
		}
	}
}
