"""Where jobs run. Each back end implements `protocol.Backend`."""
