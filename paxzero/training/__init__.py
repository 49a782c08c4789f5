"""The algorithm: self-play, targets, the replay buffer and the learner."""
