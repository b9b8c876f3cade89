area LeftCharger instanceof Building { }
area RightCharger instanceof Building { }
area Store instanceof Building { }
area Goal instanceof Building { }

conceptual_class Load { attributes: public boolean delivered; }
conceptual_object Box instanceof Load { }
