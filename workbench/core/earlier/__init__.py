"""Parts that only the models of earlier releases hold. They stay, so that those fit as they did."""
