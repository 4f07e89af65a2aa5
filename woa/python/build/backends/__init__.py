"""What each kind of build backend needs in order to cross-compile."""
