"""A generated licensure programme for pharmacy technicians, to try the product on."""
