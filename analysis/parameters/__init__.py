"""Parameters that were estimated elsewhere: bringing them in, and handing the bank's out."""
